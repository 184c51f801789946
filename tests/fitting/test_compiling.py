import subprocess
import sys

from plainfit.fitting.compiling import compiled


def test_a_kernel_runs_where_numba_has_nowhere_to_cache_it():
    names = {}
    exec("def double(x): return 2 * x", names)  # it has no file, so no cache folder either
    assert compiled(names["double"])(4) == 8


def test_an_upgrade_does_not_run_the_last_releases_machine_code(tmp_path):
    header = "from plainfit.fitting.compiling import compiled\n"
    caller = "from inner import inner\n@compiled\ndef outer(): return inner()\n"
    (tmp_path / "outer.py").write_text(header + caller)
    for release in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"{header}@compiled\ndef inner(): return {release}\n")
        script = (
            f"import plainfit.version as v; v.__version__ = '{release}.0'\n"
            "from outer import outer; print(outer())"
        )
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
        assert printed.strip() == release
