"""Shows that the tests can fail. `make mutants` builds the library without each rule in turn."""
import os
import shutil
import sys

import pytest

from harness import ROOT, run
from rules import RULES

CHOSEN = RULES if os.getenv("MUTATE") else {}


@pytest.mark.skipif(not CHOSEN, reason="make mutants runs it")
def test_each_removal_fits_the_source():
    assert not [rule for rule, (file, old, _, _) in RULES.items()
                if (ROOT / "shim" / file).read_text().count(old) != 1]


def outcome(folder, file, old, new, tests):
    for name in "shim", "include", "scripts":
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Makefile", folder)
    (folder / "tests").mkdir()
    (folder / "tests/tests.mk").touch()
    source = folder / "shim" / file
    source.write_text(source.read_text().replace(old, new))
    built = run(["make", "-C", folder, "BUILD=.", "CFLAGS=-O0 -w"], driver=None, preload=False)
    assert built.status == 0, built.err

    # A mutant may hang, and would otherwise be given minutes.
    env = {"MUTANT": folder / "libclautoflush.so", "TIMEOUT": 15}
    return run([sys.executable, "-m", "pytest", "-qx", "--tb=no", ROOT / "tests" / tests],
               driver=None, preload=False, env=env, timeout=900).out


@pytest.mark.parametrize("rule", CHOSEN)
def test_a_test_notices(rule, tmp_path):
    assert outcome(tmp_path, *RULES[rule]).endswith(" 1 failed\n")


@pytest.mark.parametrize("tests", sorted({tests for *_, tests in CHOSEN.values()}))
def test_control_passes_with_no_rule_removed(tests, tmp_path):
    assert outcome(tmp_path, "api.c", "", "", tests).endswith(" 0 failed\n")
