"""KERNEL_DIR, on pocl."""
import json
import signal

import pytest

from harness import BUILD, LIBRARY, run, start

PROGRAM = BUILD / "tests/kernels/launching"


def builds(folder, header="sub/wait.h"):
    result = run([PROGRAM, "builds", header], driver="pocl", kernel_dir=folder, log_format="json")
    assert result.status == 0, result
    return [warning["message"] for warning in result.messages()]


def test_each_distinct_program_is_saved_for_the_checker(tmp_path):
    folder = tmp_path / "new/folder"
    assert builds(folder) == builds(folder) == []
    twice = [path for path in folder.glob("*.cl") if path.read_text() == "kernel void twice() {}"]
    assert {path.with_suffix(".options").read_text() for path in twice} == {"-D A=1", "-D A=2"}
    assert len(list(folder.glob("*.cl"))) == 4 and len(list(folder.glob("*.nosource"))) == 1

    checked = run([BUILD / "clautoflush-lint", folder], preload=False)
    assert checked.status == 1 and checked.out.count("[divergent-barrier]") == 1
    assert "built from a binary" in checked.err


def test_a_folder_that_cannot_be_written_gets_one_warning(tmp_path):
    (tmp_path / "file").touch()
    assert builds(tmp_path / "file") == [f"cannot save kernels in {tmp_path}/file: Not a directory"]


def test_a_header_stays_inside_the_folder(tmp_path):
    [warning] = builds(tmp_path / "kernels", "../../escaped.h")
    assert "leads out of" in warning and not list(tmp_path.rglob("escaped.h"))


def launch_file(folder):
    """That of the scenario's own kernel; the stage has others."""
    [source] = [path for path in folder.glob("*.cl") if "void k(" in path.read_text()]
    return source.with_suffix(".launches")


def records(folder):
    return [json.loads(line) for line in launch_file(folder).read_text().splitlines()]


@pytest.mark.parametrize("way", [{}, {"env": {"OPENCL_LAYERS": LIBRARY}},
                                 {"env": {"OPENCL_LAYERS": LIBRARY}, "preload": False}],
                         ids=["preload", "both", "layer"])
def test_each_distinct_launch_is_recorded_once(tmp_path, way):
    for _ in range(2):
        result = run([PROGRAM, "kinds_of_launch"], driver="pocl", kernel_dir=tmp_path, **way)
        assert (result.status, result.err) == (0, "")
    common = {"kernel": "k", "args": [None, -5, -56, 300, 1 << 40, [1, 2, 3, -4], None, None]}
    assert records(tmp_path) == [
        {**common, "global": [1], "local": [1], "offset": [0]},
        {**common, "global": [1, 1], "local": [None, None], "offset": [7, 9]},
        {**common, "global": [1, 1, 1], "local": [1, 1, 1], "offset": [0, 0, 0]}]


def test_launches_past_the_limit_are_merged_and_a_kill_loses_nothing(tmp_path):
    result = run([PROGRAM, "time_steps", 0], driver="pocl", kernel_dir=tmp_path, log_format="json")
    assert result.status == -signal.SIGKILL
    [warning] = result.messages("warning")
    assert '"k" has more distinct launches than' in warning["message"]
    assert [(r["global"], r["args"][2], "left_out" in r) for r in records(tmp_path)] == [
        *(([16], step, False) for step in range(64)),
        ([16], 64, True), ([16], None, True), ([32], 999, False)]

    checked = run([BUILD / "clautoflush-lint", tmp_path], preload=False)
    assert (checked.status, checked.out) == (0, "")
    assert "some launches of 'k' were left out" in checked.err


def test_processes_share_a_folder(tmp_path):
    firsts = range(0, 4000, 1000)
    for process in [start([PROGRAM, "time_steps", first], driver="pocl", kernel_dir=tmp_path)
                    for first in firsts]:
        process.communicate()
    found = records(tmp_path)
    assert {r["args"][2] for r in found if r["global"] == [32]} == {f + 999 for f in firsts}
    assert len(found) <= 64 + 4 * len(firsts)


def test_a_full_file_gets_one_record_that_covers_any_launch(tmp_path):
    def once():
        run([PROGRAM, "time_steps", 5000], driver="pocl", kernel_dir=tmp_path)
    once()
    path = launch_file(tmp_path)
    path.write_text('{"kernel":"k","local":[1]}\n' * 256)
    once()
    once()
    assert records(tmp_path)[256:] == [{"kernel": "k", "offset": None, "left_out": True}]
    checked = run([BUILD / "clautoflush-lint", tmp_path], preload=False)
    assert checked.status == 1 and "in the launches that were left out" in checked.out


def test_launches_that_cannot_be_recorded_get_one_warning(tmp_path):
    run([PROGRAM, "kinds_of_launch"], driver="pocl", kernel_dir=tmp_path)
    path = launch_file(tmp_path)
    path.unlink()
    path.mkdir()
    result = run([PROGRAM, "kinds_of_launch"], driver="pocl", kernel_dir=tmp_path,
                 log_format="json")
    assert result.status == 0
    assert [warning["message"] for warning in result.messages()] == [
        f"cannot record launches in {tmp_path}: Is a directory"]


def test_from_one_run_that_hangs_to_the_line_and_the_launch(tmp_path):
    # Oclgrind lets a barrier go on without the work-items that have returned.
    result = run([PROGRAM, "ragged_edge"], driver="oclgrind", hang_after=1, on_hang="abort",
                 log_format="json", kernel_dir=tmp_path)
    [report] = result.messages("hang")
    [source] = {kernel["source"] for kernel in report["kernels"]}

    checked = run([BUILD / "clautoflush-lint", source], preload=False)
    assert checked.out.replace(source, "").splitlines()[:4] == [
        ":6:26: warning: this condition differs between work-items of a group, "
        "so that only some reach a barrier, in kernel 'k' [divergent-barrier]",
        ":6:9: note: it depends on get_global_id(), called here",
        ":6:26: note: in the launch with global size 24, local size 8, count = 20",
        ":9:5: note: work-item 16 waits here, while work-item 23 has finished"]
