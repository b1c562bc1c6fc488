"""Shows that the tests can fail. `make mutants` builds the library without each rule in turn."""
import os
import shutil
import sys

import pytest

from finding_rules import RULES as FINDING_RULES
from hang_rules import RULES as HANG_REPORT_RULES
from harness import BUILD, LAUNCHER, ROOT, run
from rules import HANG, RULES as CURE_RULES

RULES = {**CURE_RULES, **HANG_REPORT_RULES, **FINDING_RULES}
CHOSEN = RULES if os.getenv("MUTATE") else {}


def outcome(folder, file, old, new, tests, timeout):
    """Only what the change touches is compiled again."""
    for name in "shim", "include":
        shutil.copytree(ROOT / name, folder / name)
    shutil.copytree(BUILD / "unmutated", folder / "build")
    shutil.copy(ROOT / "Makefile", folder)
    for name in "tests/tests.mk", "scripts/package.mk":
        (folder / name).parent.mkdir()
        (folder / name).touch()
    for dependencies in (folder / "build").rglob("*.d"):
        dependencies.write_text("build/shim/" + dependencies.read_text().split("/shim/", 1)[1])
    source = folder / "shim" / file
    assert not old or source.read_text().count(old) == 1, "the rule no longer fits the source"
    source.write_text(source.read_text().replace(old, new))
    built = run(["make", "-C", folder, "BUILD=build", "CFLAGS=-O0 -w", "build/libclautoflush.so"],
                driver=None, preload=False, timeout=900)
    assert built.status == 0, built.err
    shutil.copy(LAUNCHER, folder / "build")  # which preloads the library beside it

    env = {"MUTANT": folder / "build/libclautoflush.so", "TIMEOUT": timeout}
    return run([sys.executable, "-m", "pytest", "-qx", "--tb=line", ROOT / "tests" / tests],
               driver=None, preload=False, env=env, timeout=900).out


@pytest.mark.parametrize("rule", CHOSEN)
def test_a_test_notices(rule, tmp_path):
    """A timeout may be the machine's fault, so it counts only where the rule expects one."""
    out = outcome(tmp_path, *RULES[rule], timeout=15 if rule in HANG else 60)
    assert out.endswith(" 1 failed\n"), out
    assert rule in HANG or "did not end within" not in out, out


@pytest.mark.parametrize("tests", sorted({tests for *_, tests in CHOSEN.values()}))
def test_control_passes_with_no_rule_removed(tests, tmp_path):
    out = outcome(tmp_path, "loader/api.c", "", "", tests, timeout=15)
    assert out.endswith(" 0 failed\n"), out
