"""g++, as the truth about C++."""

import subprocess


class Gxx:
    def __init__(self, path, scratch):
        self.path = path
        self._executable = scratch / "a.out"

    def preprocess(self, source, *flags):
        return self._compile(source, "-E", "-P", *flags)

    def run(self, source, *flags, stdin=""):
        """Build the program and return its stdout."""
        self._compile(source, "-o", self._executable, *flags)
        return _output([self._executable], stdin)

    def _compile(self, source, *flags):
        return _output([self.path, "-std=c++17", "-w", "-x", "c++", "-", *flags], source)


def _output(command, stdin):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{command[0]} exited with {done.returncode}:\n{done.stderr}"
    return done.stdout
