"""One warning for each cause, and NOLINT."""
import json

import pytest
from linting import check, lint, places, write


def lines(findings):
    return [finding["line"] for finding in findings]


@pytest.mark.parametrize("body, causes", [
    ("if (get_global_id(1) >= 1) return;\nif (LID >= v[0]) return;\nSYNC;", [1, 2]),
    ("if (LID < n)\nfor (int i = LID; i < v[0]; i++)\nSYNC;", [1, 2]),
    ("if (GID >= n || get_global_id(1) >= n) return;\nSYNC;", [1]),
    ("if (GID >= n) return;\nfor (int i = 0; i < n; i++)\nSYNC;", [1]),
    ("if (GID >= n) return;\nif (GID < n)\nSYNC;", [1]),
    ("if (GID >= n) return;\nint a = 0; if (n > 3) a = 1;\nif (a) SYNC;", [1]),
    ("for (int i = 0;; i++) {\nif (v[GID + i]) continue;\nif (i > n) break;\nSYNC; }", [3]),
    ("int i = 0;\ndo i++; while (v[GID + i]);\nif (i > n) SYNC;", [3]),
    ("int i = 0;\nif (n) goto in;\nagain: i++; in: if (v[GID + i]) goto again;\nif (i) SYNC;", [4]),
], ids=["two-returns", "nested", "one-line", "uniform-loop", "implied", "uniform-choice",
        "continue-round-the-exit", "trip-count", "goto-into-loop"])
def test_every_cause_and_nothing_else(body, causes):
    assert lines(check(body)) == causes


def test_barriers_are_notes_of_their_cause():
    [finding] = check("if (LID) return;\n" + "SYNC;\n" * 20)
    decided = [note for note in finding["notes"] if note["message"].startswith("it decides")]
    assert lines(decided) == [*range(2, 14), 1]
    assert decided[-1]["message"] == "it decides more barriers than these"


def test_two_loops_that_poll_through_one_helper():
    found = check("while (!peek(v));\nv[8] = 1;\nwhile (!peek(v + 1));",
                  head="int peek(global int *word) { return atomic_add(word, 0); }")
    assert [(f["check"], f["line"]) for f in found] == [("spin-wait", 1), ("spin-wait", 3)]


COPY = "local int t[64]; event_t e = async_work_group_{};\nwait_group_events({});"


@pytest.mark.parametrize("copy, wait, message", [
    ("copy(t + LID, v, 4, 0)", "1, &e", "argument 1 of async_work_group_copy()"),
    ("copy(t, v + GID, 4, 0)", "1, &e", "argument 2 of async_work_group_copy()"),
    ("copy(t, v, min(4, n - GID), 0)", "1, &e", "argument 3 of async_work_group_copy()"),
    ("strided_copy(t, v, 4, LID + 1, 0)", "1, &e", "argument 4 of async_work_group_strided_copy()"),
    ("copy(t, v, 4, 0)", "LID & 1, &e", "argument 1 of wait_group_events()"),
    ("copy(t, v, 4, 0), f = async_work_group_copy(t + 8, v, 4, 0)", "1, LID ? &e : &f",
     "argument 2 of wait_group_events()"),
    ("copy(t, v + get_global_id(0) - get_local_id(0), 4, 0)", "1, &e", None),
    ("copy(t, v + get_group_id(0) * n, n, 0), both[2] = {e, e}", "2, both", None),
])
def test_arguments_that_must_agree(copy, wait, message):
    found = check(COPY.format(copy, wait))
    assert [f["message"].partition(" may differ")[0] for f in found] == [message] * bool(message)


def test_a_launch_can_make_arguments_agree():
    body = COPY.format("copy(t, v + get_global_id(1) * n, 4, 0)", "1, &e")
    assert check(body, "--local-size=8") == []
    assert check(body, "--local-size=8,2", "--arg=n=4")[0]["certain"]


def test_a_broadcast_must_name_one_work_item():
    assert lines(check("v[0] = work_group_broadcast(LID, 0);\nv[1] = work_group_broadcast(n, LID);",
                       "--", "-cl-std=CL2.0")) == [2]


@pytest.mark.parametrize("before, beside, at_barrier, silent", [
    ("", "// NOLINT", "", True),
    ("", "/* NOLINT: the host pads n */", "", True),
    ("", "// NOLINT(divergent-barrier)", "", True),
    ("", "// NOLINT(spin-wait, divergent-*)", "", True),
    ("// NOLINTNEXTLINE", "", "", True),
    ("// NOLINTNEXTLINE(divergent-barrier)", "", "", True),
    ("// NOLINTBEGIN", "", "// NOLINTEND", True),
    ("", "", "// NOLINT", True),
    ("", "// NOLINT(spin-wait)", "", False),
    ("", "// NOLINT()", "", False),
    ("", "// NOLINTED", "", False),
    ("// NOLINT", "", "", False),
    ("// NOLINTBEGIN NOLINTEND", "", "", False),
])
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_nolint(before, beside, at_barrier, silent, newline):
    write("k.cl", newline.join([
        "kernel void k(volatile global int *v) {", before, f"if (get_local_id(0)) {beside}",
        f"barrier(CLK_LOCAL_MEM_FENCE); {at_barrier}", "while (*v); // NOLINT(spin-wait)", "}"]))
    result = lint("k.cl")
    assert (result.status, result.out.count("warning:")) == ((0, 0) if silent else (1, 1))


@pytest.mark.parametrize("shared", [
    "n * n", "v[n]", "min(n, 9) + get_num_groups(0)", "(int)sqrt((float)n)", "n * pass + v[pass]",
    "(n > 3 ? n * 2 : 7)", "((((((((n + 1) * n + 2) * n + 3) * n + 4) * n + 5) * n) ^ 6) | 7)"])
def test_a_shared_expression_stays_shared_after_a_loop_of_each_work_items_own(shared):
    found = check(f"""local int t[64]; for (int pass = 0; pass < 4; pass++) {{
        int i = LID; for (; i < {shared}; i += 64) t[i] = 0;
        for (int j = 0; j < {shared}; j += 64) SYNC;
        if (i < {shared} + 9) SYNC; }}""")
    assert lines(found) == [4]


def test_a_private_array_that_a_loop_counts_in_differs_after_it():
    assert lines(check("int a[4] = {0}; while (a[n] < LID) a[n]++;\nif (a[n]) SYNC;")) == [2]


SWEEP = "void sweep(int n) { for (int i = get_local_id(0); i < n; i += 64) barrier(0); }\n"


def test_a_cause_in_a_helper_is_one_warning_for_its_kernels():
    write("k.cl", SWEEP + "kernel void first(int m) { sweep(m); }\n"
                          "kernel void safe(void) { sweep(128); }\n"
                          "kernel void sure(int n) { sweep(n); }\n"
                          "kernel void quiet(int n) { sweep(n); } // NOLINT\n"
                          "kernel void also(void) { sweep(9); }\n")
    result = lint("--format=json", "--local-size=64", "--arg=n=5", "k.cl")
    [finding] = json.loads(result.out)["findings"]
    assert (finding["kernel"], finding["certain"]) == ("sure", True)
    assert finding["kernels"] == ["first", "sure", "also"] and "helper" not in finding
    assert [(note["line"], note["message"]) for note in finding["notes"][-3:-1]] == [
        (2, "kernel 'first' reaches it too, through this call"),
        (6, "kernel 'also' reaches it too, through this call, for certain in the launch with "
            "any global size, local size 64")]


def test_a_helper_in_a_header_is_one_warning_for_its_sources():
    write("tree/sweep.h", SWEEP)
    write("tree/a.cl", '#include "sweep.h"\nkernel void a(int n) { sweep(n); }')
    write("tree/sub/b.cl", '#include "../sweep.h"\nkernel void b(int n) { sweep(n); }')
    write("tree/c.cl", SWEEP + "kernel void c(int n) { sweep(n); }")
    result = lint("tree")
    assert places(result) == ["tree/sweep.h:1:53", "tree/c.cl:1:53"]
    assert "tree/sub/b.cl:2:24: note: kernel 'b' reaches it too" in result.out


@pytest.mark.parametrize("name, line", [("endless-loop", 2), ("divergent-sub-group", 3)])
def test_nolint_silences_only_the_check_that_it_names(name, line):
    write("k.cl", "kernel void k(global int *v) { // NOLINTBEGIN(" + name + ")\n"
                  "if (get_local_id(0) == 1) sub_group_barrier(0);\n"
                  "} kernel void other(global int *v) { for (;;) v[0]++; }\n")
    [place] = places(lint("k.cl", "--", "-cl-std=CL2.0"))
    assert place.startswith(f"k.cl:{line}:")
