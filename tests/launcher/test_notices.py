"""What an operator sees of a library that is preloaded into a whole container."""
import json
import re
import time

import pytest

from expected import PROGRAM
from harness import LAUNCHER, Result, run


def notices(name, **settings):
    result = run([PROGRAM, name], log="notice", log_format="json", **settings)
    assert result.status == 0, result
    return result.messages()


@pytest.mark.parametrize("name, reason", [
    ("chain", "wait"), ("poll_consumer", "query"), ("callback", "callback")])
def test_the_first_flush_that_was_needed_gets_one_line(name, reason):
    active, flushed = notices(name, delay_ms=0)
    assert (active["type"], flushed["type"], flushed["reason"]) == ("active", "flushed", reason)


def test_so_does_the_timers_flush_for_a_callback():
    assert [message["type"] for message in notices("callback")] == ["active", "flushed"]


@pytest.mark.parametrize("name", ["correct_pipeline", "sleep_then_finish"])
def test_a_program_that_needed_none_gets_only_the_version(name):
    [active] = notices(name, delay_ms=1)
    assert active["version"] in run([LAUNCHER, "--version"], preload=False).out.split()


def test_notice_turns_on_no_analysis():
    for log, analyses in ("notice", False), ("info", True):
        loaded = run([PROGRAM, "chain"], log=log, env={"LD_DEBUG": "files"}).err
        assert ("libdw" in loaded) == analyses


@pytest.mark.parametrize("log", ["notice", "info"])
def test_a_process_without_opencl_says_nothing(log, tmp_path):
    settings = {"log": log, "delay": 5}
    assert run(["true"], **settings) == Result(0, "", "")
    assert run(["true"], log_file=tmp_path / "%p.log", **settings) == Result(0, "", "")
    assert not list(tmp_path.iterdir())


def test_only_the_program_that_the_launcher_started_says_that_it_saw_none():
    script = "/bin/true; /bin/true; exec /bin/true"
    result = run([LAUNCHER, "-v", "sh", "-c", script], preload=False)
    assert result.err.count("no OpenCL call") == 1


@pytest.mark.parametrize("variable", ["DELAY", "DELAYMS", "mode", "LOG_FILES", "MOD"])
def test_a_misspelt_variable_gets_one_warning(variable):
    env = {f"CLAUTOFLUSH_{variable}": "off"}
    result = run([PROGRAM, "chain"], env=env, log_format="json")
    [warning] = result.messages()
    assert result.status == 0 and warning["type"] == "warning"
    assert re.search(rf"\bCLAUTOFLUSH_{variable}\b", warning["message"])
    assert run([PROGRAM, "chain"], env=env, log="quiet").err == ""


def test_the_launchers_own_variables_get_none():
    result = run([LAUNCHER, "--require-opencl", PROGRAM, "correct_poll"], preload=False)
    assert (result.status, result.err) == (0, "")


def test_lines_in_a_log_file_have_the_time_and_the_program(tmp_path):
    before = time.time()
    run([PROGRAM, "chain"], log="notice", log_file=tmp_path / "log", env={"TZ": "UTC"})
    lines = (tmp_path / "log").read_text().splitlines()
    stamps = {time.strftime("%H:%M:%S", time.gmtime(second))
              for second in range(int(before), int(time.time()) + 1)}
    assert len(lines) == 2
    for line in lines:
        assert PROGRAM.name in line and re.search(r"\d\d:\d\d:\d\d", line)[0] in stamps


@pytest.mark.parametrize("platform", ["Simulated", "rusticl"])
@pytest.mark.parametrize("rules", ["cautious", "clvk", "pocl", "rusticl-unsafe-waits", "xrt"])
def test_rules_are_those_named_whatever_the_platform(rules, platform):
    result = run([LAUNCHER, f"--rules={rules}", "--log=notice", "--log-format=json", PROGRAM,
                  "correct_poll"], preload=False, env={"SIM_NAME": platform})
    assert json.loads(result.err)["rules"] == rules


def test_rules_bring_their_workarounds():
    command, env = [PROGRAM, "finish_after_own_flush"], {
        "SIM_AS": "rusticl", "SIM_NAME": "Unheard Of", "SIM_LAG_MS": 60000}
    assert "expected fetched" in run(command, env=env).out
    assert run(command, env=env, rules="rusticl-unsafe-waits").status == 0
