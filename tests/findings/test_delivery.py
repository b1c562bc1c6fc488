"""Where messages go, and what every one of them holds."""
import time

import pytest

from harness import LAUNCHER, run
from owing import OWING


@pytest.mark.parametrize("scenario, name, delivered", [
    ("reopened", "file", True), ("duplicated", "file", True),
    ("saved_and_duplicated", "file", True), ("duplicated_and_closed", "file", True),
    ("closed_and_reused", "run.log", False), ("closed_and_reused_by_stream", "file", False),
    ("closed_and_reused_as_python_does", "run.log", False)])
def test_descriptor_2_has_changed(scenario, name, delivered, tmp_path):
    assert run([OWING, scenario, tmp_path / name], log="info").status == 0
    text = (tmp_path / name).read_text()
    assert ": finding: " in text if delivered else text == ""


def test_every_message_has_the_time_and_the_program():
    before = time.time()
    messages = run([OWING, "returns"], log="trace", log_format="json").messages()
    assert {message["program"] for message in messages} == {OWING.name}
    assert all(before - 1 < message["time"] < time.time() + 1 for message in messages)


@pytest.mark.parametrize("pattern, name", [
    ("rank-%q{RANK}.log", "rank-3.log"), ("%q{FOLDER}/%q{RANK}%q{UNSET}", "3"), ("%q{RANK}", "3"),
    ("a%q{RANK", "a%q{RANK")])
def test_a_variable_in_the_name_of_the_log(pattern, name, tmp_path):
    command = [LAUNCHER, "--mode=eager", "--log-file", pattern, "env", "RANK=3",
               f"FOLDER={tmp_path}", "CLAUTOFLUSH_LOG=info", OWING, "returns"]
    assert run(command, preload=False, cwd=tmp_path).err == ""
    [file] = tmp_path.iterdir()
    assert file.name == name and ": finding: " in file.read_text()
