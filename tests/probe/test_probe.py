"""The probe, on drivers and libraries whose faults are known."""
import json
import re
import shutil
import time
from pathlib import Path

import pytest

from harness import BUILD, ICDS, LAUNCHER, LIBRARY, TIMEOUT, run, start

PROBE = BUILD / "clautoflush-probe"
CARELESS = BUILD / "tests/probe/libcareless.so"
BROKEN = BUILD / "tests/probe/libbroken.so"
EAGER = {"SIM_AS": "eager"}
FORGETFUL = 11  # the rows that owe a flush, and so hang on the simulated driver
CORRECT = 9


def probe(library=LIBRARY, preload=False, **settings):
    return run([PROBE, library], preload=preload, timeout=3 * TIMEOUT, **settings)


def surveys(status, **settings):
    result = probe(log_format="json", **settings)
    assert result.status == status, result
    found = [json.loads(line) for line in result.out.splitlines()]
    for survey in found:
        assert survey["type"] == "probe"
        for verdict in "cured", "uncured", "harmed":
            assert survey[verdict] == len(rows(survey, verdict))
    return found


def rows(survey, verdict):
    return {row["scenario"]: row for row in survey["rows"] if row["verdict"] == verdict}


def counts(survey):
    return survey["cured"], survey["uncured"], survey["harmed"]


def test_every_hang_of_a_strict_driver_is_found_and_cured():
    [survey] = surveys(0, env={"SIM_DEADLOCK": "off"})
    assert counts(survey) == (FORGETFUL, 0, 0) and len(rows(survey, "fine")) == CORRECT
    assert {row["bare"] for row in rows(survey, "cured").values()} == {"hangs"}
    assert survey["hangs_on"] == ["waits across queues", "polling", "callbacks",
                                  "waiting on memory", "user events", "1.1 markers"]
    assert (survey["driver"], survey["version"], survey["work"]) == ("Simulated", "1.0", "kernels")
    assert survey["rules"] == "cautious"
    assert survey["conclusion"].startswith("The library helps here: it cures 11 of 11")


def test_text_for_a_driver_that_needs_no_flush():
    result = probe(env=EAGER)
    lines = result.out.splitlines()
    assert result.status == 0 and lines[0].endswith("probe: Simulated, version 1.0")
    assert sum(line.split()[-2:] == ["right", "right"] for line in lines) == FORGETFUL + CORRECT
    assert lines[-2] == "  Hangs without a flush on: nothing"
    assert lines[-1].startswith("  The library is not needed here")
    assert result.err == "Probing device 1 of 1, on Simulated " + "." * (FORGETFUL + CORRECT) + "\n"


def test_a_careless_flush_is_found_out():
    [survey] = surveys(1, library=CARELESS, env={"SIM_AS": "xrt"})
    row = rows(survey, "harmed")["sleep_behind_gate"]
    assert row["bare"] == "right" and "clFlush can never end" in row["with_library_detail"]
    assert row["with_library_detail"] in survey["message"]
    assert re.match("The library is not safe here.* No other set", survey["conclusion"])
    assert "safe_rules" not in survey


CLVK = {"SIM_AS": "clvk", "SIM_LAG_MS": 20}


def test_rules_that_harm_are_found_out_and_safe_ones_are_named():
    result = run([LAUNCHER, "--probe", "--rules=plain", "--log-format=json"], preload=False,
                 delay_ms=10, env=CLVK)
    survey = json.loads(result.out)
    assert (result.status, survey["rules"]) == (1, "plain")
    assert {"release_then_wait", "callback_enqueues_during_finish"} <= rows(survey, "harmed").keys()
    assert f"With --rules={survey['safe_rules']} it cures" in survey["conclusion"]
    assert "Trying its other rules" in result.err

    [safe] = surveys(0, rules=survey["safe_rules"], delay_ms=10, env=CLVK)
    assert safe["cured"] >= FORGETFUL and "safe_rules" not in safe


def test_harm_that_only_a_quick_timer_does_is_found():
    """In that scenario the timer's is the only flush, and it is behind a user event."""
    env = {**EAGER, "SIM_FAULTS": "flush_waits_for_gates,locks_in_flush"}
    [survey] = surveys(1, rules="plain", env=env)
    assert "sleep_behind_gate" in rows(survey, "harmed")


def test_a_wrong_result_in_place_of_a_hang_is_harm():
    [survey] = surveys(1, library=BROKEN, env={"BROKEN": "queues"})
    row = rows(survey, "harmed")["callback"]
    assert (row["bare"], row["with_library"]) == ("hangs", "wrong")


def test_the_users_delay_is_the_one_tried():
    [survey] = surveys(0, delay_ms=0)
    assert list(rows(survey, "uncured")) == ["spin_on_memory"]


def test_the_users_mode_is_the_one_tried():
    [survey] = surveys(0, mode="off", env={**EAGER, "SIM_FAULTS": "no_wait_for_events"})
    assert counts(survey) == (0, 1, 0)
    assert rows(survey, "uncured")["marker_of_1_1"]["with_library"] == "crashes"
    assert survey["conclusion"].startswith("The library does not help here")


def test_a_shell_that_preloads_and_logs_changes_nothing(tmp_path):
    [survey] = surveys(0, preload=True, log="trace", error_exitcode=9, log_file=tmp_path / "log",
                       kernel_dir=tmp_path / "kernels", env={**EAGER, "SIM_FAULTS": "needs_fence"})
    assert "poll_consumer" in rows(survey, "cured") and counts(survey)[1:] == (0, 0)
    assert not (tmp_path / "kernels").exists()


def test_each_device_gets_an_object_and_its_names_stay_text():
    found = surveys(0, env={**EAGER, "SIM_PLATFORMS": 2, "SIM_NAME": 'a"b\\c\td\n%s é'})
    assert [counts(survey) for survey in found] == [(0, 0, 0)] * 2
    assert {survey["driver"] for survey in found} == {'a"b\\c d %s é', "Simulated too"}


def test_quiet_leaves_out_the_progress():
    result = probe(env=EAGER, log="quiet")
    assert (result.status, result.err) == (0, "") and "not needed" in result.out


def test_a_device_whose_compiler_crashes():
    [survey] = surveys(0, preload=BROKEN, delay_ms=10, env={"BROKEN": "compiler"})
    assert (survey["work"], counts(survey)) == ("transfers", (FORGETFUL, 0, 0))


@pytest.mark.parametrize("env", [{"BROKEN": "chatter"}, {"SIM_FAULTS": "only_1_1"}], ids=str)
def test_an_awkward_driver_is_probed_all_the_same(env):
    [survey] = surveys(0, preload=BROKEN, env={**EAGER, **env})
    assert survey["work"] == "kernels" and len(rows(survey, "fine")) == FORGETFUL + CORRECT


def test_a_device_that_cannot_be_used():
    [survey] = surveys(125, preload=BROKEN, env={"BROKEN": "queues"})
    assert survey["rows"] == [] and "work" not in survey
    assert re.search("cannot be used.*expected queue", survey["conclusion"])


def assert_refused(result, reason):
    assert (result.status, result.out) == (125, ""), result
    assert re.match(f"clautoflush: .*{reason}", result.err.splitlines()[-1])


def test_no_loader(tmp_path):
    for name in "libOpenCL.so.1", "libOpenCL.so":
        (tmp_path / name).touch()
    assert_refused(probe(env={"LD_LIBRARY_PATH": tmp_path}), "no OpenCL loader")


def test_a_driver_is_probed_by_its_file_where_there_is_no_loader(tmp_path):
    for name in "libOpenCL.so.1", "libOpenCL.so":
        (tmp_path / name).touch()
    (tmp_path / "work").mkdir()
    shutil.copy(BUILD / "tests/support/sim/standalone/libOpenCL.so.1", tmp_path / "work/vendor.so")
    result = run([LAUNCHER, "--probe=vendor.so", "--log-format=json"], cwd=tmp_path / "work",
                 preload=False, delay_ms=10, env={"LD_LIBRARY_PATH": tmp_path})
    assert (result.status, counts(json.loads(result.out))) == (0, (FORGETFUL, 0, 0))


@pytest.mark.parametrize("file, reason", [
    ("", "needs a driver's file"), ("nowhere.so", "cannot open the driver: nowhere.so"),
    (__file__, "cannot open the driver: .*ELF"), ("libm.so.6", "not an OpenCL driver"),
    (ICDS["sim"], "only behind a loader")], ids=["empty", "missing", "text", "libm", "icd"])
def test_a_file_that_is_no_driver_by_itself(file, reason):
    assert_refused(run([LAUNCHER, f"--probe={file}"], preload=False), reason)


def test_no_driver(tmp_path):
    assert_refused(probe(env={"OCL_ICD_VENDORS": tmp_path}), "no OpenCL device")


def test_a_driver_with_no_device():
    assert_refused(probe(driver="rusticl", env={"RUSTICL_ENABLE": ""}), "no OpenCL device")


def test_a_driver_that_crashes_when_it_is_listed():
    assert_refused(probe(preload=BROKEN, env={"BROKEN": "listing"}), "devices are listed.*Abort")


def test_a_library_that_cannot_be_loaded_is_not_called_harmless(tmp_path):
    assert_refused(probe(tmp_path / "missing.so"), "missing.so cannot be preloaded")


def test_results_that_cannot_be_written():
    command = ["sh", "-c", '"$@" >/dev/full', "sh", PROBE, LIBRARY]
    assert_refused(run(command, preload=False, env=EAGER), "cannot write the results")


def running(*words):
    """The command lines with these words. A process that has ended has none."""
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        try:
            text = (path / "cmdline").read_bytes() + (path / "environ").read_bytes()
        except OSError:
            continue
        if all(word.encode() in text for word in words):
            found.append(text)
    return found


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_hung_scenario_does_not_outlive_the_probe(tmp_path):
    process = start([PROBE, LIBRARY], preload=False, mode="off",
                    env={"SIM_DEADLOCK": "off", "MARK": tmp_path})
    wait_until(lambda: running("finish_consumer", str(tmp_path)))
    process.kill()
    process.communicate()
    wait_until(lambda: not running(str(tmp_path)))
