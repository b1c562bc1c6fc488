"""At the end, the library waits for no linker's lock, and calls no loader that has let it go."""
import pytest

from expected import assert_right
from harness import LIBRARY, run
from ways import WAYS


@pytest.mark.parametrize("settings", [
    {"preload": False}, {}, {"mode": "off"}, {"error_exitcode": 7}], ids=str)
@pytest.mark.parametrize("way", ["exit", "return", "errx", "dup2"])
def test_exit_beside_a_constructor(way, settings):
    result = run([WAYS / "exit_beside_constructor", WAYS / "libwaits_for_exit.so", way], **settings)
    assert (result.status, result.out) == (0, "stopped\n"), result


@pytest.mark.parametrize("env", [{}, {"SIM_AS": "rusticl"}], ids=["unknown", "rusticl"])
@pytest.mark.parametrize("name, lives_on_ms", [
    ("unflushed_work", 1400), ("flushed_work", 0), ("pending_callback", 400),
    ("released_queue", 0)])
def test_no_driver_call_follows_the_layers_end(name, env, lives_on_ms):
    result = run([WAYS / "deinit", name, lives_on_ms], preload=False, delay_ms=100, hang_after=0.1,
                 log_file="/dev/null", env={"OPENCL_LAYERS": LIBRARY, **env})
    assert_right(result)
