"""The check endless-loop."""
from linting import check_each

STILL, CYCLE, TRUE, AWAY = "does not move", "comes back", "test is", "moves away"


# Each loop ends under the last launch, if there is one.
ENDLESS = [
    ("for (int i = LID; i < n; i += get_group_id(0))", "256/64 n=9", STILL, True, "256/64 n=0"),
    ("for (int i = 0; i < 99; i += n / get_local_size(0))", "/64 n=63", STILL, True, "/64 n=64"),
    ("for (int i = 0; i < 99; i += n - GID)", "16/8 n=15", STILL, True, "16/8 n=16"),
    ("for (int s = n; s < 64; s *= 2)", "/8 n=0", STILL, True, "/8 n=1"),
    ("for (int s = 64; s > n; s = (s + 1) / 2)", "/8 n=0", STILL, True, "/8 n=1"),
    ("for (int s = 64; s >= n; s >>= 1)", "/8 n=0", STILL, True, "/8 n=1"),
    ("for (global int *p = v; p < v + 9; p += n)", "/8 n=0", STILL, True, "/8 n=1"),
    ("for (int s = 8; s >= n; s--) for (int i = 0; i < 9; i += s)", "/8 n=0", STILL, True,
     "/8 n=1"),
    ("for (int i = 0; i < n; i = (i + 1) % 8)", "/8 n=8", CYCLE, True, "/8 n=7"),
    ("for (uchar i = 0; i < n; i++)", "/8 n=256", TRUE, True, "/8 n=255"),
    ("for (short i = 0; i < n; i++)", "/8 n=40000", TRUE, True, "/8 n=30000"),
    ("for (uint i = 0; i <= n - 1; i++)", "/8 n=0", TRUE, True, "/8 n=1"),
    ("for (uint i = n; i > 0; i -= 2)", "/8 n=7", TRUE, True, "/8 n=8"),
    ("for (int i = LID; i != n; i += 64)", "/64 n=640", TRUE, True, "/1 n=640"),
    ("for (size_t i = n; i >= 0; i--)", "/8 n=7", TRUE, True, None),
    ("for (uint i = 9; i >= (uint)n; i--)", "/8 n=0", TRUE, True, "/8 n=1"),
    ("for (int i = 0; i < 9; i += n)", "/8 n=-1", AWAY, False, "/8 n=1"),
    ("for (int i = v[0]; i < v[1]; i += n)", "/8 n=0", STILL, False, "/8 n=1"),
    ("if (v[0]) for (int i = 0; i < 9; i += n)", "/8 n=0", STILL, False, "/8"),
    ("for (int i = LID; i < n; i += get_group_id(0))", "/", STILL, False, None),
]


def test_loops_that_do_not_end():
    found = check_each((f"local int t[64];\n{loop} t[LID]++;", launch)
                       for loop, launch, *_ in ENDLESS)
    for (loop, _, reason, certain, _), own in zip(ENDLESS, found):
        assert [(f["check"], f["line"], f["certain"]) for f in own] == [
            ("endless-loop", 2, certain)], loop
        assert reason in own[0]["notes"][-2]["message"], loop


def test_the_same_loops_under_launches_that_end_them():
    cases = [(f"local int t[64]; {loop} t[LID]++;", launch)
             for loop, *_, launch in ENDLESS if launch]
    assert [case for case, own in zip(cases, check_each(cases)) if own] == []


CAN_END = [
    "if (v[GID]) for (int j = 2 * GID; j < n; j += GID) v[j] = 0;",
    "for (uint i = n - 1; i < n; i--) v[i] = 0;",
    "for (uint i = 0; i < 3000000000u; i++) v[0] += i;",
    "for (uint i = n; i >= 0; i--) if (v[i]) break;",
    "for (uchar i = 0; i < v[0]; i++) v[1]++;",
    "for (int i = 0; v[i]; i = (i + 1) & 7);",
    "for (int s = 8; s > v[0]; s /= 2) v[1]++;",
    "for (float x = 0; x < n; x += 0.5f) v[1]++;",
    "for (int i = 0; i < v[GID]; i += n - 99) v[GID]--;",
    "int a[2] = {n, n}; while (a[n & 1]--) v[GID]++;",
    "while (atomic_inc(v) < n);",
    "if (n < 0) for (;;) v[0]++;",
]


def test_loops_that_can_end():
    found = check_each((body, "256/64 n=99") for body in CAN_END)
    assert [body for body, own in zip(CAN_END, found) if own] == []


def test_the_work_item_that_stays_is_named():
    [[finding]] = check_each([("for (int i = 0; i < 9; i += n - GID) v[i]++;", "16/8 n=15")])
    assert finding["work_items"] == [[15]]
    assert finding["launch"] == {"global": [16], "local": [8], "args": {"n": 15}}
