"""The suppression file."""
import os
import sys

import pytest

from harness import run
from owing import HERE, OWING, PLACES, gated


@pytest.fixture
def file(tmp_path):
    return tmp_path / "known.supp"


def checked(file, text, command=(OWING, "returns"), **settings):
    file.write_bytes(text.encode())
    return run(command, suppress=file, error_exitcode=7, **settings)


@pytest.mark.parametrize("text", [
    "*:launch", "*:returns", "*:ret*s", "*:callers.c", "*:findings/*.c", "*:*/tests/findings/*",
    f"*:{PLACES['finish']}", "*:owing-O2", "*:fold", "unflushed-dependency:*",
    "\ufeff# known\r\n\r\n  Unflushed-Dependency : owe  # theirs\r\n", "# known\r\r*:owe\r"])
def test_a_line_that_matches(file, text):
    result = checked(file, text, [OWING.with_name("owing-O0"), "returns"] if "ret" in text
                     else [OWING, "returns"])
    [line] = result.err.splitlines()
    assert result.status == 0 and "summary: 0 findings, 1 suppressed, " in line


@pytest.mark.parametrize("text", [
    "", "# *:*", "unflushed-poll:*", "*:ow", "*:OWE", "*:findings*", "*:callers.c:1"])
def test_a_line_that_does_not(file, text):
    result = checked(file, text)
    assert result.status == 7 and "suppressed" not in result.err and "warning" not in result.err


def test_a_finding_shows_the_line_that_silences_it(file):
    [line] = [line for line in checked(file, "").err.splitlines() if "--suppress" in line]
    assert checked(file, line.split()[-1].upper()).status == 0


def test_one_caller_is_silenced_and_another_is_not(file):
    result = checked(file, "*:theirs", [OWING, "two_callers"], log_format="json")
    [finding], [summary] = result.messages("finding"), result.messages("summary")
    assert finding["unflushed"]["stack"][2]["function"] == "ours"
    assert (result.status, summary["suppressed"], summary["counts"][0]["count"]) == (7, 1, 3)


@pytest.mark.parametrize("words", [[], ["after many calls"]])
def test_a_helper_with_an_aligned_local_keeps_its_callers_apart(file, words):
    result = checked(file, "*:known_test*", [OWING, "aligned_helper", *words], log_format="json")
    [summary] = result.messages("summary")
    assert (summary["suppressed"], summary["counts"][0]["count"]) == (1, 8)


@pytest.mark.parametrize("text, status", [("*:owe", 0), ("", 7)])
def test_a_pair_of_lines_costs_one_grace_however_many_callers_it_has(file, text, status):
    """Paid for each of the 81, it would outlast the harness's timeout."""
    assert checked(file, text, [OWING, "many_callers"], mode="check", grace_ms=1500,
                   env={"SIM_AS": "eager"}).status == status


@pytest.mark.parametrize("glob, left", [("test_first", 1), ("pyopencl", 0)])
def test_python_frames(file, glob, left):
    result = checked(file, f"*:{glob}", [sys.executable, HERE / "two_faults.py", "both"],
                     driver="pocl", log_format="json")
    [summary] = result.messages("summary")
    assert (summary["findings"], summary["suppressed"]) == (left, 2 - left)


def test_the_run_counts_what_was_silenced(file):
    file.write_text("*:owe\n")
    result = gated("--suppress", file.name, "sh", "-c", 'cd /; "$0" exits_at_once; "$0" returns',
                   OWING, cwd=file.parent)
    [line] = result.err.splitlines()
    assert result.status == 0 and "0 findings, 1 suppressed in the whole run" in line


@pytest.mark.parametrize("line, problem", [
    ("owe", "expected ID:GLOB"), ("unflushed:owe", "the id of a finding"), ("*: ", "a glob")])
def test_a_bad_line_is_named(file, line, problem):
    library = checked(file, f"# first\n{line}\n*:owe\n")
    launcher = gated("--suppress", file, OWING, "returns")
    assert (library.status, launcher.status, launcher.out) == (0, 125, "")
    for result in library, launcher:
        assert f'{file}:2: "{line.strip()}": ' in result.err and problem in result.err


@pytest.mark.parametrize("make, problem", [
    (lambda path: None, "No such file"), (os.mkfifo, "not a regular file"),
    (lambda path: path.write_text("#" * 2**21), "larger than 1 MiB")], ids=["none", "fifo", "big"])
def test_a_file_that_cannot_be_read_is_named(file, make, problem):
    make(file)
    library = run([OWING, "returns"], suppress=file, error_exitcode=7)
    launcher = gated("--suppress", file, OWING, "returns")
    assert (library.status, launcher.status) == (7, 125)
    for result in library, launcher:
        assert str(file) in result.err and problem in result.err
