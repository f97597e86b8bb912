import sys

from bgc.cli import main

sys.exit(main())
