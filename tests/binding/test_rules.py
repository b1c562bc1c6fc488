"""CLAUTOFLUSH_RULES chooses the rules, whatever the platform is called."""
import pytest

from expected import PROGRAM, assert_right
from harness import LAUNCHER, SIM_DEADLOCK, run
from ways import WAYS, cured, reported

NAMES = ["cautious", "plain", "pocl", "intel-cpu", "nvidia", "xrt", "clover", "clvk", "oclgrind",
         "rusticl", "rusticl-locked-callbacks", "rusticl-unsafe-waits", "waiting-flush"]
FORGETFUL = [WAYS / "linked"]


def rules_in(result):
    [active] = result.messages("active")
    return active["rules"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("platform", ["Unknown", "Oclgrind"])
def test_each_set_can_be_chosen(platform, name):
    result = reported(FORGETFUL, rules=name, env={"SIM_AS": "eager", "SIM_NAME": platform})
    assert (result.status, rules_in(result)) == (0, name), result


def test_auto_goes_by_the_platforms_name():
    assert rules_in(cured(FORGETFUL, "symbols", rules="auto", env={"SIM_NAME": "clvk"})) == "clvk"


def test_a_driver_that_batches_under_the_name_of_one_that_does_not():
    env = {"SIM_NAME": "Xilinx"}
    assert reported(FORGETFUL, env=env).status == SIM_DEADLOCK
    cured(FORGETFUL, "symbols", rules="cautious", env=env)


def test_a_renamed_driver_gets_its_workarounds_back():
    command, env = [PROGRAM, "finish_after_own_flush"], {"SIM_AS": "rusticl", "SIM_NAME": "Other"}
    env["SIM_LAG_MS"] = 5000
    assert run(command, rules="plain", env=env).status == 1
    assert_right(run(command, rules="rusticl-unsafe-waits", env=env))


def test_an_unknown_name_is_ignored_with_a_warning():
    result = reported(FORGETFUL, rules="mali")
    [warning] = result.messages("warning")
    assert (result.status, rules_in(result)) == (0, "cautious")
    assert 'CLAUTOFLUSH_RULES="mali"' in warning["message"]


def test_the_launcher_refuses_an_unknown_name_and_lists_the_others():
    result = run([LAUNCHER, "--rules=mali", *FORGETFUL], preload=False)
    assert (result.status, result.out) == (125, "")
    assert [name for name in NAMES if name not in result.err] == []
