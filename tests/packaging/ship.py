"""What the tests of the packages and the ports share."""
import fcntl
import json
import shutil
from pathlib import Path

import pytest

from expected import PROGRAM, assert_right
from harness import BUILD, LAUNCHER, LIBRARY, ROOT, assert_hangs, run

PROBE = BUILD / "clautoflush-probe"
CHECKER = BUILD / "clautoflush-lint"
LOCATIONS = ["DESTDIR", "PREFIX", "BINDIR", "LIBDIR", "MANDIR"]


def tool(*command, **settings):
    return run(command, driver=None, preload=False, timeout=900, **settings)


def succeeds(*command, **settings):
    result = tool(*command, **settings)
    assert result.status == 0, result.out + result.err
    return result.out


def make(*words, build=BUILD, **settings):
    """Never remakes what other tests are running, nor installs where the caller's variables say."""
    in_use = [f"--old-file={file}" for file in (LIBRARY, LAUNCHER, PROBE, CHECKER)]
    unset = [f"--unset={name}" for name in LOCATIONS]
    return tool("env", *unset, "make", "-s", "-C", ROOT, f"BUILD={build}", *in_use, *words,
                **settings)


def made(*words, **settings):
    result = make(*words, **settings)
    assert result.status == 0, result.out + result.err
    return result.out.strip()


def made_in_turn(*words):
    """For goals that several of pytest's workers may want at once."""
    with open(BUILD / "ship.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return made(*words)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def preloaded_by(launcher):
    return Path(succeeds(launcher, "printenv", "LD_PRELOAD").strip())


def assert_cures(launcher, folder):
    """The demo, away from the source tree."""
    command = [shutil.copy(PROGRAM, folder), "poll_read_after_flush"]
    settings = {"driver": "rusticl", "preload": False, "cwd": folder, "delay_ms": 0}
    assert_hangs(command, "ready\n", **settings)
    assert_right(run([launcher, *command], **settings))


def assert_probes(launcher, driver="sim", **env):
    """The driver has one fault, which costs no time limit to find."""
    result = run([launcher, "--probe", "--log-format=json"], driver=driver, preload=False, cwd="/",
                 env={"SIM_AS": "eager", "SIM_FAULTS": "no_wait_for_events", **env})
    assert result.status == 0, result
    survey = json.loads(result.out)
    assert (survey["cured"], survey["uncured"], survey["harmed"]) == (1, 0, 0)


def need_sysroot():
    if not shutil.which("micromamba"):
        pytest.skip("glibc 2.17 comes by micromamba, which Debian does not package")


def tarball(libc, folder):
    """Makes one and unpacks it."""
    if libc == "glibc":
        need_sysroot()
    path = Path(made_in_turn("dist", f"LIBC={libc}").splitlines()[-1])
    succeeds("tar", "-C", folder, "-xf", path)
    return folder / path.name.removesuffix(".tar.gz")
