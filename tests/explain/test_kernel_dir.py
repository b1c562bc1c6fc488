"""KERNEL_DIR, on pocl."""
from explain import FAULTY
from harness import BUILD, run


def builds(folder, header="sub/wait.h"):
    result = run([FAULTY, "builds", header], driver="pocl", kernel_dir=folder, log_format="json")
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
