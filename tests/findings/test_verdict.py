"""One verdict for a whole run, however its processes end."""
import json
import sys
from pathlib import Path

import pytest

from harness import LAUNCHER, LIBRARY, Result, run, start
from owing import HERE, OWING, PLACES, gated
from places import place

# A test runner that ignores both the status and the output of its tests.
SWALLOW = ["sh", "-c", 'for name; do "$0" $name >/dev/null 2>&1; done 2>/dev/null; true', OWING]


@pytest.mark.parametrize("ending", [
    "returns", "exits_at_once", "exits_quickly", "is_killed", "executes", "drops_everything",
    "owes_in_early_handler"])
def test_a_finding_fails_the_run_however_its_process_ends(ending):
    assert run([*SWALLOW, ending], error_exitcode=7) == Result(0, "", "")
    result = gated(*SWALLOW, ending)
    assert result.status == 7
    assert result.err.count("summary: 1 finding in the whole run; 1 process used OpenCL") == 1
    # Another user may not be able to read the program's debug information.
    assert PLACES["launch"] in result.err or ending == "drops_everything"


def test_a_clean_run_is_silent():
    assert gated("--require-opencl", *SWALLOW, "clean") == Result(0, "", "")


def test_the_summary_merges_the_processes():
    result = gated("--log-format=json", *SWALLOW, "two_callers", "clean", "exits_at_once")
    [summary] = result.messages()
    [entry] = summary["counts"]
    assert (summary["type"], summary["findings"], summary["opencl_processes"]) == ("run", 1, 3)
    assert (entry["id"], entry["count"], entry["processes"]) == ("unflushed-dependency", 8, 2)
    assert place(entry["finding"]["unflushed"]["site"]) == PLACES["launch"]


def test_there_is_one_summary_in_the_text():
    result = gated(OWING, "returns")
    assert (result.status, result.err.count(": summary: ")) == (7, 1)
    assert result.err.count("which was not flushed") == 1


def test_without_a_mode_the_launcher_warns_of_its_rules():
    result = run([LAUNCHER, "--error-exitcode=7", OWING, "clean"], preload=False)
    [line] = result.err.splitlines()
    assert result.status == 0 and "--mode=check" in line and "can blame a valid program" in line


def test_the_programs_own_failure_comes_first():
    assert gated("sh", "-c", '"$0" returns; exit 3', OWING).status == 3
    assert gated(OWING, "is_killed").status == -9


def test_quiet_still_fails():
    assert gated("-q", *SWALLOW, "exits_at_once") == Result(7, "", "")


def test_a_failure_is_explained_on_stderr_too(tmp_path):
    result = gated("--log-format=json", f"--log-file={tmp_path}/log", OWING, "returns")
    lines = (tmp_path / "log").read_text().splitlines()
    assert [json.loads(line)["type"] for line in lines] == ["finding", "summary", "run"]
    assert result.status == 7 and PLACES["launch"] in result.err


def test_nested_launchers_each_get_the_findings_under_them():
    script = '"$0" "$1" exits_at_once; echo $?; "$0" "$1" clean; echo $?'
    result = gated("sh", "-c", script, LAUNCHER, OWING)
    assert [line for line in result.out.split() if line.isdigit()] == ["7", "0"]
    assert result.status == 7 and "2 processes used OpenCL" in result.err.split("summary: ")[-1]


def test_a_daemon_neither_holds_up_the_launcher_nor_leaves_a_file(tmp_path):
    script = '(echo "$CLAUTOFLUSH_TALLY"; "$0" waits_for_file "$1"; echo $?) &'
    process = start([LAUNCHER, "--error-exitcode=7", "sh", "-c", script, OWING, tmp_path / "go"],
                    preload=False, mode="fix")
    try:
        assert process.wait(120) == 0
    finally:
        (tmp_path / "go").touch()
    out, err = process.communicate(timeout=120)
    assert out.split()[-1] == "7" and "warning" not in err and "summary: 1 finding, " in err
    assert PLACES["launch"] in err
    assert not Path(out.split()[0]).parent.exists()


@pytest.mark.parametrize("options, status", [([], 1), (["--error-exitcode=7"], 7)])
def test_require_opencl(options, status):
    def launch(*command):
        return run([LAUNCHER, "--require-opencl", *options, *command], preload=False)

    assert launch(OWING, "clean").status == 0
    bypass = launch("env", "-u", "LD_PRELOAD", OWING, "clean")
    assert bypass.status == status and "no process was seen to use OpenCL" in bypass.err


@pytest.mark.parametrize("mode", ["fix", "check"])
def test_require_opencl_needs_a_command(mode, tmp_path):
    def launch(script, **settings):
        return run([LAUNCHER, "--require-opencl", "sh", "-c", script, OWING], preload=False,
                   mode=mode, **settings)

    assert launch('"$0" clean').status == 0
    no_driver = {"OCL_ICD_VENDORS": tmp_path}
    for result in launch("clinfo -l"), launch('"$0" clean; true', env=no_driver):
        assert result.status == 1 and "no command was enqueued" in result.err


def test_require_opencl_alone_does_not_fail_for_a_finding():
    assert run([LAUNCHER, "--require-opencl", "-v", OWING, "returns"], preload=False).status == 0


@pytest.mark.parametrize("name", ["has_early_handler", "owes_in_early_handler"])
@pytest.mark.parametrize("way", ["LD_PRELOAD", "OPENCL_LAYERS"])
def test_error_exitcode_comes_after_every_exit_handler(way, name):
    result = run([OWING, name], preload=False, env={way: LIBRARY}, error_exitcode=7)
    assert result.status == 7 and result.out.endswith("handler ran")
    assert "summary: 1 finding" in result.err


def test_pytest_with_workers(tmp_path):
    result = gated("--mode=check", "--grace-ms=50", sys.executable, "-B", "-m", "pytest", "-n1",
                   "--noconftest", "-pno:cacheprovider", HERE / "two_faults.py", driver="pocl",
                   cwd=tmp_path)
    assert result.status == 7 and "2 passed" in result.out and "2 findings" in result.err
    assert PLACES["first produce"] in result.err and PLACES["second produce"] in result.err
    assert "pluggy" not in result.err


def test_a_pools_worker():
    result = gated(sys.executable, HERE / "two_faults.py", "in_pool", driver="pocl")
    assert result.status == 7 and PLACES["first produce"] in result.err.split("summary: ")[-1]
