"""A program that only looks at the platforms gets no thread, and its driver no further call."""
import pytest

from harness import BUILD, LIBRARY, REAL_DRIVERS, run

LISTING = BUILD / "tests/process/listing"

each_depth = pytest.mark.parametrize("depth", ["count", "platforms", "names", "devices"])


@each_depth
@pytest.mark.parametrize("way", ["LD_PRELOAD", "OPENCL_LAYERS"])
@pytest.mark.parametrize("like", ["", "rusticl", "oclgrind"])
def test_the_driver_is_asked_nothing_more(depth, way, like, tmp_path):
    def calls(log, **env):
        result = run([LISTING, depth], preload=False, env={"SIM_LOG": log, "SIM_AS": like, **env})
        assert (result.status, result.out, result.err) == (0, "1\n", "")
        return log.read_text()

    assert calls(tmp_path / "ours", **{way: LIBRARY}) == calls(tmp_path / "bare")


@pytest.mark.parametrize("driver", REAL_DRIVERS)
def test_a_real_driver_has_the_threads_that_it_has_bare(driver):
    bare, ours = (run([LISTING, "names"], driver=driver, preload=preload)
                  for preload in (False, True))
    assert bare.status == 0 and ours == bare


def test_no_driver_at_all(tmp_path):
    result = run([LISTING, "count"], env={"OCL_ICD_VENDORS": tmp_path})
    assert (result.status, result.out, result.err) == (0, "1\n", "")


@pytest.mark.parametrize("driver", ["sim", "rusticl"])
def test_a_child_does_the_work(driver):
    bare = run([LISTING, "platforms", "fork"], driver=driver, preload=False)
    if bare.out != "1\n":
        pytest.skip("this driver starts its threads when it is listed")
    assert bare.status == 0 and run([LISTING, "platforms", "fork"], driver=driver) == bare
