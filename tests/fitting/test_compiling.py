from plainfit.fitting.compiling import compiled


def test_a_kernel_runs_where_numba_has_nowhere_to_cache_it():
    names = {}
    exec("def double(x): return 2 * x", names)  # it has no file, so no cache folder either
    assert compiled(names["double"])(4) == 8
