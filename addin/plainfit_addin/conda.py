"""What activating a conda environment does for its libraries, since Excel starts Python bare."""

import os
import sys
from pathlib import Path

_FOLDERS = ("", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin")


def activate(prefix: str = sys.base_prefix) -> None:
    """Call before importing numpy, which finds some of its DLLs through PATH on Windows."""
    if Path(prefix, "conda-meta").is_dir():
        folders = [str(Path(prefix, folder)) for folder in _FOLDERS]
        os.environ.update(
            PATH=os.pathsep.join([*folders, *os.get_exec_path()]), CONDA_PREFIX=prefix
        )
