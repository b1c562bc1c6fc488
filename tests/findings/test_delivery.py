"""Where messages go, and what every one of them holds."""
import json
import time

import pytest

from harness import BUILD, LAUNCHER, run
from owing import HERE, OWING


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


def fields(value, path):
    """Yields the path and the type of everything in a JSON value."""
    yield path, type(value)
    children = value.items() if isinstance(value, dict) else (
        [("[]", item) for item in value] if isinstance(value, list) else [])
    for key, child in children:
        yield from fields(child, f"{path}.{key}")


def fields_of(messages):
    return {field for message in messages for field in fields(message, message["type"])}


def test_every_field_of_the_version_1_log_still_comes(tmp_path):
    stuck = BUILD / "tests/hangs/stuck"
    runs = [run([stuck, "dependency"], log="trace", log_format="json", on_hang="bad")]
    for scenario in "never_set", "waits_for_itself", "endless_producer":
        runs.append(run([stuck, scenario], log_format="json", hang_after=0.1, on_hang="abort",
                        kernel_dir=tmp_path, env={"SIM_PATIENCE_MS": 100000}))
    runs.append(run([OWING, "resumes"], driver="pocl", log_format="json", hang_after=0.05,
                    log_file=tmp_path / "log", cwd=tmp_path))
    now = [message for result in runs for message in result.messages()]
    now += map(json.loads, (tmp_path / "log").read_text().splitlines())
    sample = map(json.loads, (HERE / "log-v1.jsonl").read_text().splitlines())
    assert fields_of(sample) - fields_of(now) == set()
