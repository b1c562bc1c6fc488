"""A report names the user's own line, and reaches the user."""
import importlib.util
import os
import shutil
import subprocess
import sys

import pytest

from hanging import FOLDER, following, killed_afterwards, next_message, report, source_at, text_of
from harness import LAUNCHER, ROOT, require, run, start

SCRIPT = ROOT / "tests/hangs/stuck_in_python.py"


def test_a_user_event_is_placed_at_the_users_line_behind_a_wrapper():
    found = report("", "clFinish", program="behind_hpp")
    assert "cl::UserEvent(context)" in source_at(found["chain"][-1]["site"])
    assert "For your lines behind the wrapper, use -v for commands with events" in text_of(found)


def test_v_gives_the_rest_of_them():
    found = report("", "clFinish", program="behind_hpp", log="info")
    assert "queue.enqueueMarkerWithWaitList" in source_at(found["chain"][0]["site"])
    assert "For your lines" not in text_of(found)


@pytest.mark.parametrize("words, function, line", [
    ("callback_wants_mutex", "take_mutex", "pthread_mutex_lock(&mutex);"),
    ("callback_reads_back gated", "read_back", "clEnqueueReadBuffer"),
    ("destructor_never_returns", "destroy_for_ever", "pause();")])
def test_a_callback_is_shown_by_its_name_and_line(words, function, line):
    driver = "pocl" if "destructor" in words else "sim"
    with following(words.split(), driver=driver) as process:
        while "callback" not in (found := next_message(process, "hang")):
            pass
    assert f"Its function is {function}, and it stands at" in text_of(found)
    assert found["callback"]["function"]["function"] == function
    assert line in source_at(found["callback"]["stands_at"])


def test_lines_outlive_the_main_thread():
    """The log cannot be /dev/stdout here, since that leads through the main thread's /proc."""
    result = run([FOLDER / "hanging", "main_has_ended"], hang_after=0.2, on_hang="abort",
                 log_format="json", env={"SIM_DEADLOCK": "off"})
    assert "clWaitForEvents" in source_at(result.messages("hang")[-1]["site"])


@pytest.mark.parametrize("debug_file", ["beside", "in .debug", "stale"])
def test_a_debug_link_is_followed_without_the_network(debug_file, tmp_path):
    require(shutil.which("objcopy"), "objcopy")
    program, debug = tmp_path / "stripped", tmp_path / "stripped.debug"
    subprocess.run(["objcopy", "--only-keep-debug", FOLDER / "stuck", debug], check=True)
    subprocess.run(["objcopy", "-g", f"--add-gnu-debuglink={debug}", FOLDER / "stuck", program],
                   check=True)
    if debug_file == "in .debug":
        os.renames(debug, tmp_path / ".debug" / debug.name)
    if debug_file == "stale":
        debug.write_bytes(debug.read_bytes() + b"\0")

    # A client of debuginfod makes its cache before it asks, even where the server is a folder.
    found = report("never_set", "clFinish", program=program, env={
        "DEBUGINFOD_URLS": f"file://{tmp_path}", "DEBUGINFOD_CACHE_PATH": tmp_path / "cache"})
    assert not (tmp_path / "cache").exists()
    assert ("line" in found["site"]) == (debug_file != "stale")
    assert ("For files and lines, build stripped with -g" in text_of(found)) == (
        debug_file == "stale")


def test_a_report_says_when_libdw_is_missing(tmp_path):
    (tmp_path / "libdw.so.1").touch()
    found = report("never_set", "clFinish", program="stuck", env={"LD_LIBRARY_PATH": tmp_path})
    assert "For files and lines, install libdw.so.1" in text_of(found)


@pytest.fixture
def pyopencl():
    require(importlib.util.find_spec("pyopencl"), "PyOpenCL")


@pytest.mark.parametrize("settings", [{"log": "info"}, {"mode": "serial"}], ids=str)
def test_the_python_line(settings, pyopencl):
    with following([SCRIPT], program=sys.executable, driver="pocl", **settings) as process:
        found = next_message(process, "hang", call="clWaitForEvents")
    assert source_at(found["site"]) == "cl.wait_for_events([gate])"
    assert "For Python's" not in text_of(found)


def test_under_pytest_a_report_is_seen_and_says_what_gives_python_lines(pyopencl):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--noconftest", SCRIPT]
    with killed_afterwards(start(command, driver="pocl", hang_after=0.3, log_format="json",
                                 env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1})) as process:
        found = next_message(process, "hang", stream=process.stderr, call="clWaitForEvents")
    assert "For Python's files and lines, run with -v" in text_of(found)


LAUNCH = [LAUNCHER, "--require-opencl", "--hang-after=0.2", "--log-format=json"]
STUCK = {"preload": False, "env": {"SIM_DEADLOCK": "off"}}


def test_a_launcher_that_waits_shows_a_report_while_the_program_hangs():
    command = [*LAUNCH, "sh", "-c", '"$0" never_set 2>/dev/null', FOLDER / "stuck"]
    with killed_afterwards(start(command, **STUCK)) as process:
        found = next_message(process, "hang", stream=process.stderr, call="clFinish")
        process.terminate()
        process.wait()
    assert found["verdict"] == "user-event-unset"


@pytest.mark.parametrize("redirection", ["", "2>/dev/null"])
def test_it_shows_it_once_even_if_the_program_aborts(redirection):
    result = run([*LAUNCH, "--on-hang=abort", "sh", "-c", f'exec "$0" never_set {redirection}',
                  FOLDER / "stuck"], **STUCK)
    assert [found["call"] for found in result.messages("hang")].count("clFinish") == 1
