"""What users have saved from earlier versions, each sample named by the commit that made it."""
import json

import pytest

from harness import BUILD, run
from owing import FINDINGS, HERE, OWING, gated

VERSIONS = ["9a80748", "e6ae192"]
SUPPRESSIONS = (HERE / "saved/e6ae192.supp").read_text().split("\n\n")


def sample(version):
    return list(map(json.loads, (HERE / f"saved/{version}.jsonl").read_text().splitlines()))


def saved_program(level="O0", **settings):
    return gated(FINDINGS / f"saved-{level}", log="info", log_format="json",
                 env={"SIM_AS": "eager"}, **settings)


def left_by(text, folder, level="O0"):
    """The lines of the findings that a suppression file leaves."""
    (folder / "known").write_text(text)
    result = saved_program(level, suppress=folder / "known")
    [summary] = result.messages("summary")
    assert summary["findings"] + summary["suppressed"] == 4
    return [finding["unflushed"]["site"]["line"] for finding in result.messages("finding")]


@pytest.mark.parametrize("text", SUPPRESSIONS, ids=["fingerprints", "functions", "globs"])
def test_a_saved_suppression_file_silences_what_it_did(text, tmp_path):
    assert left_by(text, tmp_path) == []


@pytest.mark.parametrize("level", ["O0", "O2"])
@pytest.mark.parametrize("text, left", [
    ("*:vex::copy*\n*:vex::poll", [34, 52]),
    ("*:vex::vector::operator<<=\n*:vex::notify", [25, 44]),
    ("*:std::*\n*:vex", [25, 34, 44, 52])])
def test_a_template_is_matched_without_its_return_type(level, text, left, tmp_path):
    assert left_by(text, tmp_path, level) == left


def test_a_long_name_is_shortened_in_the_text_alone():
    _, assign, poll, notify = saved_program().messages("finding")
    assert "in vex::vector<...>& vex::vector<...>::operator<<=<...>(std::" in assign["message"]
    assert "in void vex::poll<...>(std::tuple<...> const&) (" in poll["message"]
    assert poll["unflushed"]["site"]["function"].endswith("some_room<29> > const&)")
    assert "in vex::notify<...> (" in notify["message"]


def is_within(old, new):
    """Whether the new value says all that the old one did. A long name used to be cut."""
    varying = {"pid", "time", "message", "module", "offset", "file", "inserted_flushes"}
    if isinstance(old, dict):
        return all(key in varying or key == "function" and len(value) == 255
                   or is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.parametrize("version", VERSIONS)
def test_the_same_program_gives_the_same_values(version):
    now = saved_program()
    for kind in "finding", "summary", "run":
        old = [message for message in sample(version) if message["type"] == kind]
        assert is_within(old, now.messages(kind)) or (version, kind) == ("9a80748", "run"), kind


def fields(value, path):
    """Yields the path and the type of everything in a JSON value."""
    yield path, type(value)
    children = value.items() if isinstance(value, dict) else (
        [("[]", item) for item in value] if isinstance(value, list) else [])
    for key, child in children:
        yield from fields(child, f"{path}.{key}")


def fields_of(messages):
    return {field for message in messages for field in fields(message, message["type"])}


def test_every_field_still_comes(tmp_path):
    stuck = BUILD / "tests/hangs/stuck"
    runs = [run([stuck, "dependency"], log="trace", log_format="json", on_hang="bad")]
    for scenario in "never_set", "waits_for_itself", "endless_producer":
        runs.append(run([stuck, scenario], log_format="json", hang_after=0.1, on_hang="abort",
                        kernel_dir=tmp_path, env={"SIM_PATIENCE_MS": 100000}))
    runs.append(run([OWING, "resumes"], driver="pocl", log_format="json", hang_after=0.05,
                    log_file=tmp_path / "log", cwd=tmp_path))
    runs.append(saved_program())
    now = [message for result in runs for message in result.messages()]
    now += map(json.loads, (tmp_path / "log").read_text().splitlines())
    for version in VERSIONS:
        assert fields_of(sample(version)) - fields_of(now) == set(), version
