"""Rebuild the committed workbooks and fitted catalogue entries.

    python workbooks/build.py [SCRIPT ...]

Each file in scripts/ has `build(folder)`. One that also has a `NAME` fits the catalogue entry of
that name, and runs only when it is named, since designs rest on a released entry's values. Give
scripts' names, without .py, to run only those.
"""

import runpy
import sys
from pathlib import Path

from plainfit.catalogue import ENTRIES, load_entry

HERE = Path(__file__).resolve().parent


def main(wanted: list[str]) -> None:
    paths = {path.stem: path for path in sorted((HERE / "scripts").glob("*.py"))}
    if unknown := [name for name in wanted if name not in paths]:
        sys.exit(f"There is no script {unknown[0]}. The scripts are: {', '.join(paths)}.")
    scripts = {name: runpy.run_path(str(paths[name])) for name in wanted or paths}
    scripts = {name: script for name, script in scripts.items() if wanted or "NAME" not in script}
    # The entries go first, since the workbooks hold them.
    for name, script in sorted(scripts.items(), key=lambda pair: "NAME" not in pair[1]):
        print(name, flush=True)
        script["build"](ENTRIES if "NAME" in script else HERE)
        load_entry.cache_clear()


if __name__ == "__main__":
    main(sys.argv[1:])
