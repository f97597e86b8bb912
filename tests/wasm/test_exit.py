import subprocess
import sys

# What `sys` holds goes last, after the modules that it keeps alive have been emptied.
OUTLASTING = """
import sys, wasmtime
from bgc.wasm.engine import engine
sys.kept = wasmtime.Module(engine(), "(module)"), list(sys.modules.values())
"""


def test_code_that_outlasts_wasmtime_ends_quietly():
    done = subprocess.run([sys.executable, "-c", OUTLASTING], capture_output=True, check=True)
    assert done.stderr == b""
