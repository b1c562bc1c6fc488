"""What the tests of the packages and the ports share."""
import contextlib
import fcntl
import json
import re
import shutil
from pathlib import Path

import pytest

from expected import PROGRAM, SCENARIOS, assert_right
from harness import BUILD, LAUNCHER, LIBRARY, ROOT, SIM_DEADLOCK, assert_hangs, run

PROBE = BUILD / "clautoflush-probe"
CHECKER = BUILD / "clautoflush-lint"
STANDALONE = Path("tests/support/sim/standalone")
LOCATIONS = ["DESTDIR", "PREFIX", "BINDIR", "LIBDIR", "MANDIR"]


def tool(*command, **settings):
    return run(command, driver=None, preload=False, timeout=1800, **settings)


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


@contextlib.contextmanager
def in_turn():
    """For what several of pytest's workers may want to make at once."""
    with open(BUILD / "ship.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def made_in_turn(*words):
    with in_turn():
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


def tarball(libc, folder, *settings):
    """Makes one and unpacks it."""
    if libc == "glibc":
        need_sysroot()
    path = Path(made_in_turn("dist", f"LIBC={libc}", *settings).splitlines()[-1])
    succeeds("tar", "-C", folder, "-xf", path)
    return folder / path.name.removesuffix(".tar.gz")


def assert_fits_glibc(tree, minor):
    symbols = succeeds("readelf", "--dyn-syms", "--wide", *tree.glob("lib/*"), *tree.glob("bin/*"))
    assert max(map(int, re.findall(r"@GLIBC_2\.(\d+)", symbols))) <= minor
    # The link would not have failed on a function that the old glibc lacks.
    assert not re.findall(r"GLOBAL +DEFAULT +UND (\w+)$", symbols, re.MULTILINE)


def check_scenarios(port, command):
    """`command` gives the words that start a program, given its driver's folder and whether to
    preload the library."""
    made_in_turn("-j2", f"port-{port}")
    build = BUILD / f"port-{port}"

    def scenario(name, preload, **settings):
        words = [*command(build / STANDALONE, preload), build / PROGRAM.relative_to(BUILD), name]
        return run(words, driver=None, preload=False, **settings)

    assert scenario("chain", False, env={"SIM_PATIENCE_MS": 1000}).status == SIM_DEADLOCK
    wrong = []
    for name, expected in SCENARIOS.items():
        result = scenario(name, True, delay_ms=10 if expected.timer else 0)
        try:
            assert_right(result, expected.inserted)
        except AssertionError:
            wrong.append(f"{name}: {result}")
    assert not wrong, "\n".join(wrong)


def container_lines():
    """The lines that the Containerfile tells users to add to their own."""
    recipe = (ROOT / "scripts/Containerfile").read_text()
    return re.findall(r"^# +((?:COPY|ENV) .*)", recipe, re.MULTILINE)
