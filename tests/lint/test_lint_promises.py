"""__builtin_assume, by which a source states what its host promises."""
import pytest
from linting import check_each

SWEEP = "for (int i = LID; i < {}; i += {}) SYNC;"
TILES = SWEEP.format("n", 64)
GUARD = "if (GID >= n) return; SYNC;"


CLEARED = [
    (f"ASSUME(n % 64 == 0); {TILES}", "/64"),
    (f"ASSUME(n > 0 && (n & 63) == 0); {GUARD}", "/32"),
    (f"{TILES} ASSUME(n % 64 == 0);", "/64"),
    (f"if (v[0]) {{ ASSUME(n % 128 == 0); {TILES} }}", "/64"),
    (f"ASSUME(n >= get_global_size(0)); {GUARD}", "/"),
    (f"ASSUME(GID < n); {GUARD}", "/"),
    (f"ASSUME(n % 64 == 0); ASSUME(get_local_size(0) == 64); {TILES}", "/"),
    (f"ASSUME(get_local_size(0) == 64 && n % 64 == 0); {GUARD}", "/"),
    (f"ASSUME(n % get_local_size(0) == 0); {GUARD}", "/"),
    ("ASSUME(!(v[1] % get_local_size(0))); if (GID >= v[1]) return; SYNC;", "/"),
    ("int size = get_local_size(0); ASSUME(n > 0 && n % size == 0);" + SWEEP.format("n", "size"),
     "/"),
    ("ASSUME(n % 64 == 0);" + SWEEP.format("n * v[0]", 64), "/64"),
    ("int count = v[n]; ASSUME(count % 64 == 0);" + SWEEP.format("count", 64), "/64"),
    ("ASSUME(v[1] % 64 == 0);" + SWEEP.format("v[1]", 64), "/64"),
    ("for (int r = 0; r < n; r++) { int count = v[r]; ASSUME(count % 64 == 0);"
     + SWEEP.format("count", 64) + "}", "/64"),
]


def test_a_promise_clears_a_finding():
    without = check_each(CLEARED, head="#define ASSUME(x)")
    promised = check_each(CLEARED, head="#define ASSUME __builtin_assume")
    for case, before, after in zip(CLEARED, without, promised):
        assert (len(before), after) == (1, []), case
        assert "__builtin_assume" in before[0]["notes"][-1]["message"]


WEAK = [
    (f"__builtin_assume(n % 32 == 0); {TILES}", "/64"),
    (f"__builtin_assume(n % 64 == 0); {TILES}", "/"),
    (f"if (v[0]) __builtin_assume(n % 64 == 0); {TILES}", "/64"),
    (f"if (v[0]) __builtin_assume(n % get_local_size(0) == 0); {GUARD}", "/"),
    (f"__builtin_assume(v[0] || n % get_local_size(0) == 0); {GUARD}", "/"),
    (f"__builtin_assume(n % get_local_size(1) == 0); {GUARD}", "/"),
    (f"__builtin_assume(n % 64 == 0); __builtin_assume(n % 2 == 1); {SWEEP.format('v[0]', 64)}",
     "/64"),
    ("__builtin_assume(n % 64 == 0); if (v[GID]) SYNC;", "/64 n=100"),
    ("__builtin_assume(v[1] % 64 == 0); SYNC; v[1] = n; SYNC;" + SWEEP.format("v[1]", 64), "/64"),
]


def test_a_promise_that_is_weak_or_impossible_clears_nothing():
    for case, found in zip(WEAK, check_each(WEAK)):
        assert [finding["certain"] for finding in found] == [False], case


@pytest.mark.parametrize("promise", ["n % 64 == 0", "GID < n", "n % get_local_size(0) == 0"])
def test_a_launch_that_breaks_a_promise_is_still_judged(promise):
    [[finding]] = check_each([(f"__builtin_assume({promise});\n{GUARD}", "128/64 n=100")])
    assert finding["certain"]
    assert [note["line"] for note in finding["notes"] if "breaks" in note["message"]] == [1]
