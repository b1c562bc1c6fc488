"""What the tests of the ways in share."""
import subprocess
from pathlib import Path

from harness import BUILD, SIM_DEADLOCK, assert_hangs, run

HERE = Path(__file__).parent
WAYS = BUILD / "tests/binding"
STANDALONE = BUILD / "tests/support/sim/standalone"
SONAME = "libOpenCL.so.1"


def system_loader():
    found = subprocess.check_output(["cc", f"-print-file-name={SONAME}"], text=True)
    return Path(found.strip()).resolve()


def reported(command, **settings):
    """A run at `info` with the timer off, so that only the way in under test can cure it."""
    return run(command, **{"delay_ms": 0, "log": "info", "log_format": "json", **settings})


def assert_active(result, way):
    assert [message["way"] for message in result.messages("active")] == [way], result.err


def cured(command, way, times=1, **settings):
    result = reported(command, **settings)
    assert (result.status, result.out) == (0, "waiting\nright\n" * times), result.err
    assert_active(result, way)
    assert not result.messages("warning")
    return result


def hangs(command, driver="sim", preload=False, **settings):
    if driver == "sim":
        result = reported(command, preload=preload, **settings)
        assert result.status == SIM_DEADLOCK, result
        return result
    assert_hangs(command, "waiting\n", driver=driver, preload=preload, **settings)


def hangs_until_preloaded(command, way, times=1, **settings):
    hangs(command, **settings)
    return cured(command, way, times, **settings)
