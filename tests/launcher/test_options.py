"""The variables, as the library reads them. The launcher must accept the same values."""
import re

import pytest

from expected import PROGRAM, assert_right
from harness import LAUNCHER, SIM_DEADLOCK, run

CURABLE = [PROGRAM, "blocking_read"]


@pytest.mark.parametrize("value", ["off", "OFF", " Off\t", "off\r\n", "\ufeffoff"])
def test_value_as_people_type_it(value):
    assert run(CURABLE, mode=value).status == SIM_DEADLOCK
    assert run([LAUNCHER, f"--mode={value}", *CURABLE], preload=False).status == SIM_DEADLOCK


@pytest.mark.parametrize("name, value", [
    ("mode", ""), ("mode", "  "), ("delay_ms", " 007 "), ("delay_ms", "1000000"), ("log", "WARN"),
    ("hang_after", "90.5"), ("hang_after", "100."), ("hang_after", "1000000.000"),
    ("log_format", "Text"), ("on_hang", "Report"), ("error_exitcode", "0"), ("grace_ms", "0"),
    *[("dump_signal", value) for value in ("USR1", "SIGUSR2", " sigusr1\r", "10", "40", "0")]])
def test_good_value(name, value):
    assert_right(run(CURABLE, **{name: value}))
    assert_right(run([LAUNCHER, *CURABLE], preload=False, **{name: value}))


@pytest.mark.parametrize("name, value, valid", [
    ("mode", "fast", "fix, check, eager, serial or off"), ("mode", "of\nf", "fix"),
    ("log", "debug", "quiet, warn, notice, info or trace"), ("log_format", "xml", "text or json"),
    ("on_hang", "kill", "report or abort"), ("error_exitcode", "256", "0 to 255"),
    *[("delay_ms", value, "0 to 1000000") for value in ("-1", "1.5", "5ms", "1000001", "9" * 30)],
    *[("hang_after", value, "seconds") for value in (".", "1e3", "0.0001", "1000000.1", "1,5")],
    *[("dump_signal", value, "such as USR1")
      for value in ("KILL", "9", "SIGSTOP", "segv", "11", "ABRT", "32", "65", "SIG", "USR")],
    ("grace_ms", "1s", "0 to 1000000"), ("suppress", "x" * 5000, "shorter path"),
    ("log_file", "x" * 5000, "shorter path"), ("kernel_dir", "x" * 5000, "shorter path"),
], ids=lambda value: value[:20])
def test_bad_value_gets_one_line(name, value, valid):
    library = run(CURABLE, **{name: value})
    launcher = run([LAUNCHER, *CURABLE], preload=False, **{name: value})
    assert (library.status, launcher.status, launcher.out) == (0, 125, "")
    for result in library, launcher:
        [line] = result.err.splitlines()
        assert f"CLAUTOFLUSH_{name.upper()}" in line and valid in line


def test_quiet_is_quiet():
    assert_right(run(CURABLE, log="quiet", mode="nonsense"))


def test_log_file_is_appended_to(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    assert_right(run(CURABLE, log="info", log_file="log", cwd=tmp_path))
    assert re.match(r"earlier\n\S+Z scenario clautoflush\[\d+\]: active: ",
                    (tmp_path / "log").read_text())


def test_log_file_for_each_process(tmp_path):
    assert_right(run(CURABLE, log="info", log_file=tmp_path / "%p.log"))
    [file] = tmp_path.iterdir()
    assert f" clautoflush[{file.stem}]: " in file.read_text().splitlines()[0]


def test_unwritable_log_file_falls_back_to_stderr():
    result = run(CURABLE, log="info", log_file="/nonexistent/log")
    assert result.status == 0 and ": summary: " in result.err
    assert result.err.count("cannot write to /nonexistent/log: No such file") == 1


def test_trace_names_each_call_and_inserted_flush():
    result = run(CURABLE, log="trace", log_format="json", delay_ms=0)
    assert [message["message"] for message in result.messages("trace")][-2:] == [
        "clEnqueueReadBuffer(queue 2)", "inserted clFlush(queue 1) for clEnqueueReadBuffer"]
