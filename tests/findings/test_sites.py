"""Stacks, Python lines, and finding them where the dynamic linker's lock is held."""
import platform
import signal
import sys
from ctypes.util import find_library

import pytest

from harness import BUILD, require, run
from owing import FINDINGS, HERE, OWING, PLACES, findings
from places import place

PLUGIN, EXTENSION = FINDINGS / "libplugin.so", FINDINGS / "libextension.so"


def python(*words):
    return findings([sys.executable, HERE / "two_faults.py", *words], driver="pocl")


def sites(found):
    return [place(each[side]["site"]) for each in found for side in ("unflushed", "needed_by")]


@pytest.mark.parametrize("level", ["O0", "O2"])
def test_the_stack_shows_the_callers_of_a_helper(level):
    [finding] = findings([FINDINGS / f"owing-{level}", "two_callers"])
    stack = finding["unflushed"]["stack"]
    assert stack[0] == finding["unflushed"]["site"]
    assert [frame["function"] for frame in stack] == [
        "launch", "owe", "theirs", "two_callers", "main"]
    assert list(map(place, stack[:3])) == [PLACES[name] for name in ("launch", "owe", "theirs")]


def test_more_paths_than_are_remembered():
    assert sites(findings([OWING, "many_paths"])) == [PLACES["launch"], PLACES["finish"]]


def test_a_program_that_reuses_the_descriptors_of_libunwinds_pipe(tmp_path):
    require(platform.machine() == "x86_64" and find_library("unwind"), "libunwind for x86-64")
    (tmp_path / "file").write_text("data" * 100)
    result = run([OWING, "reuses_descriptors", tmp_path / "file"], log="info")
    assert result.status == 0 and PLACES["launch"] in result.err, result
    assert (tmp_path / "file").read_text() == "data" * 100


def test_reporting_is_no_cancellation_point():
    assert sites(findings([OWING, "cancelled"])) == [PLACES["launch"], PLACES["finish"]]


@pytest.mark.parametrize("event", ["constructor", "destructor"])
def test_a_plugin_joins_a_thread_that_has_a_finding(event):
    [finding] = findings([OWING, "plugin", PLUGIN, event, "joins"])
    assert finding["unflushed"]["site"]["module"] == str(OWING)


@pytest.mark.parametrize("event", ["constructor", "destructor"])
def test_a_plugins_own_finding_has_its_lines(event):
    assert sites(findings([OWING, "plugin", PLUGIN, event, "owes"])) == [
        PLACES["launch"], PLACES["finish"]]


def hang_site(command, **settings):
    result = run(command, hang_after=0.1, on_hang="abort", log_format="json",
                 env={"SIM_PATIENCE_MS": 100000}, **settings)
    assert result.status == -signal.SIGABRT, result
    return result.messages("hang")[-1]["site"]


def test_a_hang_in_a_constructor_is_reported():
    assert hang_site([OWING, "plugin", PLUGIN, "constructor", "hangs"])["module"] == str(OWING)


@pytest.mark.parametrize("words, name", [([], "hpp finish"), (["wait"], "hpp wait")])
def test_a_blocked_threads_site_is_outside_the_wrapper_at_the_default_level(words, name):
    assert place(hang_site([FINDINGS / "blocked", *words])) == PLACES[name]


def test_a_hang_has_its_python_line_at_info():
    command = [sys.executable, HERE / "two_faults.py", "hangs"]
    assert place(hang_site(command, driver="pocl", log="info")) == PLACES["python hang"]


def test_without_libdw_an_exported_function_is_still_named(tmp_path):
    (tmp_path / "libdw.so.1").write_text("not a library, and long enough to be read as one" * 99)
    [finding] = findings([FINDINGS / "owing-O0", "plugin", PLUGIN, "destructor", "owes"],
                         env={"LD_LIBRARY_PATH": tmp_path})
    assert "line" not in finding["needed_by"]["site"]
    assert "plugin_event" in [frame.get("function") for frame in finding["needed_by"]["stack"]]


def test_leak_sanitizer_finds_nothing_of_the_librarys(tmp_path):
    result = run([BUILD / "tests/binding/linked-asan"], log="info", suppress="/dev/null",
                 log_file=f"{tmp_path}/%q{{UNSET}}log")
    assert "leaked" not in result.err
    assert ": finding: " in (tmp_path / "log").read_text()


def test_two_python_lines_are_two_findings():
    found = python("both")
    assert sites(found) == [PLACES[f"{test} {what}"] for test in ("first", "second")
                            for what in ("produce", "consume")]
    stack = found[0]["unflushed"]["stack"]
    assert [frame["function"] for frame in stack] == ["test_first", "both", "<module>"]
    assert place(stack[1]) == PLACES["both"] and stack[0]["module"] == "__main__"
    assert "Add queue.flush() after" in found[0]["message"]
    assert found[0]["queue_created"]["site"]["function"] == "queues"


@pytest.mark.parametrize("function, name", [
    ("by_kernel", "kernel"), ("by_ctypes", "ctypes"), ("while_raising", "first"),
    ("at_shutdown", "first")])
def test_the_python_line_is_outside_the_binding(function, name):
    assert sites(python(function)) == [PLACES[f"{name} produce"], PLACES[f"{name} consume"]]


@pytest.mark.parametrize("state", ["open", "closed"])
def test_the_python_line_survives_a_subinterpreter(state):
    pytest.importorskip("_xxsubinterpreters")
    assert sites(python("after_subinterpreter", state)) == [
        PLACES["ctypes produce"], PLACES["ctypes consume"]]


def test_a_call_from_inside_a_subinterpreter():
    pytest.importorskip("_xxsubinterpreters")
    assert [each["id"] for each in python("in_subinterpreter")] == ["unflushed-dependency"]


def test_native_code_under_python_keeps_its_line_and_is_demangled():
    [finding] = python("by_extension", EXTENSION)
    stack = finding["unflushed"]["stack"]
    assert place(stack[0]) == PLACES["native produce"]
    assert stack[0]["function"] == "engine::transfer(_cl_command_queue*, _cl_command_queue*)"
    assert PLACES["extension"] in map(place, stack)


def test_the_holder_of_the_gil_may_wait_for_the_calling_thread():
    [finding] = python("while_the_gil_is_held", EXTENSION)
    assert place(finding["unflushed"]["site"]) == PLACES["native produce"]
