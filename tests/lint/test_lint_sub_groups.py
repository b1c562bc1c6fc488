"""The check divergent-sub-group."""
import pytest
from linting import check, check_each

HEAD = """#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define LANE ((int)get_sub_group_local_id())
#define SUM v[GID] = sub_group_reduce_add(v[GID])
"""
GUARD = "if (GID >= n) return; SUM;"


def check_guard(more, count, attribute=""):
    return check(GUARD + more, "--local-size=64", f"--arg=n={count}", "--", "-cl-std=CL2.0",
                 head=HEAD + attribute)


def verdicts(found):
    assert all(finding["check"] == "divergent-sub-group" for finding in found)
    return ["certain" if finding["certain"] else "may" for finding in found]


VERDICTS = [
    (GUARD, "64/64 n=41", "certain"),
    (GUARD, "1024/64 n=501", "certain"),
    (GUARD, "1024/64 n=1000", "may"),
    (GUARD, "64/64 n=32", None),
    (GUARD, "41/ n=41", None),
    (GUARD, "/", None),
    ("if (LANE == 0) SUM;", "/64", "certain"),
    ("if (LANE == 0) SUM;", "/", "may"),
    ("if (LID & 1) SUM; else sub_group_barrier(0);", "/64", "certain"),
    ("if (get_local_id(1) == 0) SUM;", "/2x32", "certain"),
    ("if (get_local_id(1) == 0) SUM;", "/32x2", None),
    ("if (get_sub_group_id() == 0) SUM;", "/256", None),
    ("if (LID < get_sub_group_size()) SUM;", "/256", None),
    ("if (LID < 32) SUM;", "/256", None),
    ("if (v[get_sub_group_id()]) SUM;", "/64", None),
    ("if (sub_group_any(v[GID])) SUM;", "/64", None),
    ("SUM; if (LANE == 0) v[0] = 1; SUM; if (GID >= n) return; v[GID]++;", "64/64 n=41", None),
    ("if (LANE < 3) v[GID] = sub_group_shuffle(n, 0) + sub_group_elect();", "/64", None),
    ("for (int i = LANE; i < n; i += get_sub_group_size()) SUM;", "/64 n=129", "certain"),
    ("for (int i = LANE; i < n; i += get_sub_group_size()) SUM;", "/64 n=128", None),
    ("for (int i = LANE; i < n; i += get_sub_group_size()) v[i]++; SUM;", "/64 n=129", None),
    ("for (int s = 32; s; s /= 2) if (LID < s) sub_group_barrier(0);", "/64", "certain"),
    ("if (v[0]) return; for (int i = 0; i < v[1]; i++) if (LANE == 0) SUM;", "/64", "may"),
    ("if (GID >= n) return; for (int i = 0; i < v[1]; i++) SUM;", "64/64 n=41", "may"),
    ("for (int i = 0; i < v[1]; i++) { if (LANE == 0 && v[i]) return; SUM; }", "/64", None),
]


def test_verdicts():
    found = check_each((case[:2] for case in VERDICTS), "--", "-cl-std=CL2.0", head=HEAD)
    for (body, launch, verdict), own in zip(VERDICTS, found):
        assert verdicts(own) == ([verdict] if verdict else []), (body, launch)


@pytest.mark.parametrize("width, count, found", [(8, 40, []), (32, 48, ["certain"])])
def test_a_required_width_is_the_only_one(width, count, found):
    required = f"__attribute__((intel_reqd_sub_group_size({width})))"
    assert verdicts(check_guard("", count, required)) == found


def test_a_condition_before_a_barrier_too_is_one_warning():
    [finding] = check_guard("SYNC;", 41)
    assert finding["check"] == "divergent-barrier"
