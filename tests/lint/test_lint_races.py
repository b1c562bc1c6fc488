"""Races on the value that decides a barrier. Each kernel races unless FIX is a barrier."""
import pytest
from linting import check, check_each

RACES = {
    "flag-cleared-for-the-next-trip": """local int again;
        do { if (LID == 0) again = 0; // store
             SYNC; if (v[LID]++ < 3) atomic_or(&again, 1); SYNC;
             int more = again; FIX; if (!more) break; } while (1);""",
    "reduction-reused": """local int any[64];
        for (int more = 1; more;) {
            any[LID] = v[LID]--; // store
            SYNC;
            for (int s = 32; s; s /= 2) { if (LID < s) any[LID] |= any[LID + s]; SYNC; }
            more = any[0]; FIX; }""",
    "counter-drained": """local int count; if (LID == 0) count = n; SYNC;
        while (count > 0) { int mine = LID < count; FIX;
            if (mine) atomic_dec(&count); // store
            SYNC; }""",
    "set-on-a-trip-without-barrier": """local int full; if (LID == 0) full = 0; SYNC;
        for (int i = 0; i < n; i++) {
            if (v[GID + i]) full = 1; // store
            SYNC; if (full) { SYNC; if (LID == 0) full = 0; SYNC; } FIX; }""",
    "read-by-an-atomic": """local int left; if (LID == 0) left = n; SYNC;
        while (atomic_add(&left, 0) > 0) { FIX;
            if (v[GID]++ > 3) atomic_dec(&left); // store
            SYNC; }""",
    "read-too-early": """local int trips;
        if (LID == 0) trips = v[0]; // store
        FIX; for (int i = 0; i < trips; i++) SYNC;""",
    "kept-past-a-barrier": """local int count; if (LID == 0) count = n; SYNC;
        int mine = count; FIX;
        if (LID == 0) count = 0; // store
        SYNC; if (mine) SYNC;""",
    "in-a-buffer": """global int *flag = v + get_group_id(0) * n;
        while (*flag) { FIX;
            if (LID == 0) --*flag; // store
            SYNC; }""",
    "field": """local struct { int done, other; } s; if (LID == 0) s.done = 0; SYNC;
        while (!s.done) { s.other = LID; FIX;
            if (v[GID]++ > n) s.done = 1; // store
            SYNC; }""",
    "last-of-a-strided-fill": """local int sum[256];
        for (int i = LID; i < 256; i += get_local_size(0)) sum[i] = v[i]; // store
        FIX; if (sum[255]) SYNC;""",
}


@pytest.mark.parametrize("launch", ["/", "64/64"], ids=["any", "known"])
def test_race_is_found_and_a_barrier_cures_it(launch):
    cases = [(body, launch) for body in RACES.values()]
    racing, cured = (check_each(cases, "--", fix) for fix in ("-DFIX=", "-DFIX=SYNC"))
    for (name, body), before, after in zip(RACES.items(), racing, cured):
        assert ([f["certain"] for f in before], after) == ([False], []), name
        [store] = [n["line"] for n in before[0]["notes"] if "may store there" in n["message"]]
        assert "// store" in body.splitlines()[store - 1], name


def test_no_barrier_holds_back_another_group():
    racing = "if (v[1]) return; SYNC; if (v[8 + GID] == n) v[1] = 1;"
    copied = "local int seen; if (LID == 0) seen = v[1]; SYNC;" + racing.replace("v[1])", "seen)")
    [finding] = check(racing, "--local-size=8", "--global-size=16")
    assert "another group may store there at any time" in [n["message"] for n in finding["notes"]]
    assert check(racing, "--local-size=8", "--global-size=8") == []
    assert check(copied, "--local-size=8", "--global-size=16") == []


HARMLESS = {
    "other-element": "if (v[0]) SYNC; v[32 + GID] = 1;",
    "beyond-the-group": "for (int i = 0; i < v[63]; i++) SYNC; v[LID] = 1;",
    "guarded": "local int t[9]; if (LID > 0) t[LID] = 1; if (t[0]) SYNC;",
    "all-store-the-same": "local int count; count = n; if (v[GID]) v[GID]--; if (count) SYNC;",
    "store-keeps-the-outcome": """local int left; if (LID == 0) left = n; SYNC;
        if (left > 0) SYNC; if (LID == 0) left = 0;""",
    "behind-a-hard-condition": """local int left; if (LID == 0) left = n; SYNC;
        if ((long)v[1] * v[2] * v[3] % n != (long)v[4] * v[5] / v[6]) return;
        if (left > 0) SYNC; if (LID == 0) left = 0;""",
    "two-flags-in-turn": """local int flag[2];
        for (int t = 0;; t++) { if (LID == 0) flag[t & 1] = v[t];
            SYNC; if (!flag[t & 1]) break; }""",
    "one-entry-for-each-trip": """local int size[99];
        for (int t = 0; size[t]; t++) { if (LID == 0) size[t + 1] = v[t]; SYNC; }""",
    "atomic-read": "local int x; if (LID == 1) v[9] = atomic_add(&x, 0); if (x) SYNC;",
}


@pytest.mark.parametrize("launch", ["/", "/8"], ids=["any", "known"])
def test_harmless_store(launch):
    found = check_each((body, launch) for body in HARMLESS.values())
    assert [name for name, own in zip(HARMLESS, found) if own] == []


# Each races only if WHEN lets the store come before the first barrier.
KEPT_APART = {
    "store-and-return": """int used = v[0];
        for (int t = 0; t < 8; t++) {
            if (t > WHEN && used > 100) { if (LID == 0) v[0] = used; return; }
            SYNC; used += 20; }""",
    "first-trip-flag": """int used = v[0]; bool first = WHEN == 0;
        while (used < n) { if (!first && LID == 0) v[0] = used; SYNC; first = false; used++; }""",
    "unknown-start": """int used = v[0];
        for (int t = n; t < used; t++) { if (t != n + WHEN && LID == 0) v[0] = t; SYNC; }""",
    "after-a-break": """int used = v[0], t = 0;
        for (; t < used; t++) { if (t == n) break; SYNC; }
        if (t > WHEN && LID == 0) v[0] = t;""",
    "after-a-loop-that-runs": """int used = v[0];
        for (int s = 1 + WHEN; s; s /= 2) SYNC;
        if (LID == 0) v[0] = n; if (used > 3) SYNC;""",
    "same-condition": """int used = v[0];
        if (n > 0) SYNC; if (n > WHEN && LID == 0) v[0] = n; if (used > 3) SYNC;""",
    "load-after-a-loop-that-runs": """local int t[64];
        for (int s = 4; s; s /= 2) t[LID] = s;
        for (int i = 0; i <= WHEN; i++) SYNC;
        if (t[0]) SYNC;""",
    "within-an-outer-loop": """for (int pass = 0; pass < n; pass++) { int used = v[0];
        for (int t = 0; t < 4; t++) { if (t > WHEN && LID == 0) v[0] = t; SYNC; }
        if (used > 3) SYNC; }""",
}


def test_a_store_that_cannot_come_before_the_first_barrier():
    cases = [(body, "/64") for body in KEPT_APART.values()]
    late, early = (check_each(cases, "--", when) for when in ("-DWHEN=0", "-DWHEN=-1"))
    for name, safe, racing in zip(KEPT_APART, late, early):
        assert not safe and racing, name
        assert any("may store there" in note["message"] for note in racing[0]["notes"]), name
