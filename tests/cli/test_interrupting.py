import subprocess
import sys

import pytest

# Ctrl-C arrives while the command imports a library, which may report it as another error.
PROGRAM = """
import signal, sys
class Interrupting:
    def find_spec(self, name, *_):
        if name == "{library}":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise {raised}
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupting())
from plainfit.cli import main
main()
"""


@pytest.mark.parametrize(
    ("command", "library", "raised"),
    [
        ("list", "typer", "error"),
        ("list", "plainfit.errors", "error"),
        ("eval SPT_CRR 15", "numpy", "ImportError('numpy') from error"),
    ],
)
def test_ctrl_c_during_start_up_prints_nothing(command, library, raised):
    program = PROGRAM.format(library=library, raised=raised)
    done = subprocess.run([sys.executable, "-c", program, *command.split()], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
