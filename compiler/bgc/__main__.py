import sys

from bgc.cli import start

sys.exit(start())
