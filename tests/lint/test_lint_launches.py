"""Kernels judged under their launches, stated by hand or recorded."""
import json
from pathlib import Path

import pytest
from linting import check, check_each, lint, write

SAMPLES = Path(__file__).resolve().parent / "saved"
GUARD = "if (GID >= n) return; SYNC;"
STRIDE = "for (int i = GID; i < n; i += get_global_size(0)) SYNC;"
ROUNDED = "int s = get_local_size(0); for (int i = LID; i < ({}); i += s) SYNC;"


# The verdict is None for silence, "may", or the two work-items that part ways.
VERDICTS = [
    (GUARD, "16/8 n=16", None),
    (GUARD, "24/8 n=16", None),
    (GUARD, "20/10 n=25", None),
    (GUARD, "24/8 n=20", [[16], [23]]),
    (GUARD, "16/8+4 n=16", [[12], [19]]),
    (GUARD, "16/8+4 n=20", None),
    (GUARD, "20/8 n=20", None),
    (GUARD, "20/8 n=19", [[16], [19]]),
    (GUARD, "24/8", "may"),
    (GUARD, "/8 n=16", None),
    (GUARD, "/8 n=20", "may"),
    (GUARD, "1000/ n=1000", None),
    (GUARD, "1000/ n=999", "may"),
    ("if (get_global_id(1) >= n) return; SYNC;", "/8", None),
    ("if (get_global_id(1) >= n) return; SYNC;", "8x4/8x2 n=3", [[0, 2], [7, 3]]),
    ("if (get_local_id(2)) SYNC;", "64x64/", None),
    ("if (mad24((int)get_group_id(0), 8, LID) >= min(n, 64)) return; SYNC;", "24/8 n=24", None),
    ("if (GID * 4 + 3 >= n) return; SYNC;", "24/12 n=96", None),
    ("if (GID * 4 + 3 >= n) return; SYNC;", "24/12 n=95", [[12], [23]]),
    ("if (GID / n >= 2) return; SYNC;", "96/12 n=24", None),
    ("if (v[LID - LID % 32]) SYNC;", "/32", None),
    ("if (v[LID - LID % 32]) SYNC;", "/64", "may"),
    ("for (int s = GID / 64 + n; s; s /= 3) SYNC;", "/64", None),
    ("for (int s = LID % 64 + n - LID; s; s /= 3) SYNC;", "/64", None),
    ("switch (LID / 16) { case 0: SYNC; break; case 1: v[0] = 1; }", "/16", None),
    ("switch (LID / 16) { case 0: SYNC; break; case 1: v[0] = 1; }", "/32", [[0], [31]]),
    ("if (n > 4 && LID) SYNC;", "/8 n=4", None),
    ("if (LID < 3) return; if (n > 4) SYNC;", "/8 n=4", None),
    ("if (LID < 3) return; if (n > 4) SYNC;", "/8 n=5", [[7], [0]]),
    ("for (int i = n; i > 0; i -= get_local_size(0) == 1 ? v[GID] : v[i]) SYNC;", "/8", None),
    ("if (v[0]) return; if (LID) SYNC;", "8/8", "may"),
    ("if (v[GID]) v[GID] = 2; while (v[GID]--); if (LID) SYNC;", "8/8", [[7], [0]]),
    ("int stop = 0; if (v[GID]) stop = 1; if (stop) SYNC;", "8/8", "may"),
    (STRIDE, "256/64 n=1024", None),
    (STRIDE, "240/24 n=984", None),
    (STRIDE, "256/64 n=1000", [[192], [255]]),
    ("for (int i = 0; i < n; i += 8) { if (i + LID >= n) break; SYNC; }", "/8 n=64", None),
    ("for (int i = 0; i < n; i += 8) { if (i + LID >= n) break; SYNC; }", "/8 n=60", [[0], [7]]),
    ("for (int i = n - 1 - LID; i >= 0; i -= 8) SYNC;", "/8 n=64", None),
    ("for (global int *p = v + LID; p < v + n; p += 8) SYNC;", "/8 n=60", [[0], [7]]),
    (ROUNDED.format("(v[0] + s - 1) & ~(s - 1)"), "/8", None),
    (ROUNDED.format("(v[0] + s - 1) & ~(s - 1)"), "/12", "may"),
    (ROUNDED.format("(v[0] + s - 1) & -s"), "/256", None),
    (ROUNDED.format("((v[0] - 1) | (s - 1)) + 1"), "/64", None),
    (ROUNDED.format("(v[0] + s - 1) / s * s"), "/12", None),
    (ROUNDED.format("v[0] + s - v[0] % s"), "/64", None),
    (ROUNDED.format("v[0] % s ? v[0] + s - v[0] % s : v[0]"), "/64", None),
    ("for (global int *p = v + LID; p < v + n; p += 8) SYNC;", "/8 n=64", None),
]


def test_verdicts():
    found = check_each(case[:2] for case in VERDICTS)
    for (body, launch, verdict), own in zip(VERDICTS, found):
        expected = [verdict] if verdict else []
        assert [f.get("work_items", "may") for f in own] == expected, (body, launch)


def test_a_stated_offset():
    [finding] = check(GUARD, "--global-size=16", "--local-size=8", "--global-offset=4",
                      "--arg=n=16")
    assert finding["work_items"] == [[12], [19]]


def test_two_work_items_that_only_the_solver_can_pick():
    [finding] = check("if (GID == 1234) return; SYNC;", "--global-size=4096", "--local-size=64")
    assert finding["work_items"][1] == [1234]


@pytest.mark.parametrize("option", ["8,1", " 8, 1 ", "8X1x1"])
def test_sizes_as_people_type_them(option):
    assert check("if (get_local_id(1)) SYNC;", "--local-size", option) == []


SOURCE = """kernel void k(global int *v, int count, uint step, int2 pair, int4 four)
{
    if (get_global_id(0) >= count + pair.y + four.z)
        return;
    v[0] = step;
    barrier(CLK_LOCAL_MEM_FENCE);
}
kernel void unused(void) { barrier(CLK_LOCAL_MEM_FENCE); }
"""


def record(count, pair=0, four=0, **fields):
    return json.dumps({"kernel": "k", "global": [24], "local": [8], "offset": [0],
                       "args": [None, count, 7, pair << 32, [0, 0, four, 0]], **fields}) + "\n"


def judge(records, *options):
    write("saved/1.cl", SOURCE)
    write("saved/1.launches", records)
    return lint("saved", *options)


def test_safe_launches_are_silent():
    result = judge(record(24) + record(16) + record(1, pair=3, four=4))
    assert (result.status, result.out, result.err) == (0, "", "")


def test_the_launch_that_diverges_is_named():
    result = judge(record(24) + record(None) + record(20, pair=-1, four=1) + record(16))
    assert result.out.splitlines()[:4] == [
        "saved/1.cl:3:26: warning: this condition differs between work-items of a group, "
        "so that only some reach a barrier, in kernel 'k' [divergent-barrier]",
        "saved/1.cl:3:9: note: it depends on get_global_id(), called here",
        "saved/1.cl:3:26: note: in the launch with global size 24, local size 8, "
        "count = 20, pair = (0, -1), four = (0, 0, 1, 0)",
        "saved/1.cl:6:5: note: work-item 16 waits here, while work-item 23 has finished"]
    assert result.out.count("warning:") == 1


def test_a_kernel_without_a_record_keeps_its_may():
    assert "may differ" in judge(record(24, kernel="unused")).out


def test_a_stated_launch_replaces_the_records():
    result = judge(record(20), "--local-size=1")
    assert result.status == 0 and "groups of one work-item, which tests nothing\n" in result.err


def test_a_mistyped_parameter_is_named():
    assert "no kernel checked has a parameter 'cuont'" in judge("", "--arg=cuont=8").err


@pytest.mark.parametrize("count, status", [(16, 0), (None, 1)])
def test_launches_that_were_left_out(count, status):
    result = judge(record(24) + record(count, left_out=True))
    assert result.status == status
    assert "some launches of 'k' were left out" in result.err
    assert ("in the launches that were left out" in result.out) == bool(status)


def test_a_folder_of_format_1():
    """The library wrote it before it recorded launches."""
    result = lint("-v", SAMPLES / "format-1")
    assert result.status == 1 and result.out.count("checked kernel") == 5
    assert result.out.count("warning: this condition may differ") == 1
    assert result.err.count("built from a binary") == 1


def test_a_folder_of_format_2():
    """The library wrote it for one safe launch of `tiles`, and one of each kind of `edge`."""
    result = lint("--format=json", SAMPLES / "format-2")
    assert (result.status, result.err) == (1, "")
    [finding] = json.loads(result.out)["findings"]
    assert (finding["kernel"], finding["work_items"]) == ("edge", [[16], [23]])
    assert finding["launch"] == {"global": [24], "local": [8],
                                 "args": {"n": 19, "step": [0, 1, 2, 3]}}
