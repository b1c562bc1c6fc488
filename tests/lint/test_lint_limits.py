"""Input past a limit is refused with that limit's name, and input within it is checked."""
import pytest
from linting import CLEAN, check, lint, write

TENFOLD = "#define T(x) x x x x x x x x x x\n"
DEPTH = "the nesting is past the depth limit of 1000 levels"


@pytest.mark.parametrize("body, cause", [
    ("T(T(T(T(if (n))))) n++;", f"at k.cl:3 {DEPTH}"),
    ("T(T(T(T(if (n) { n++; } else )))) n++;", DEPTH),
    ("T(T(T(T(if (n) do { n++; } while (0); else )))) n++;", DEPTH),
    ("n = " + "(" * 1001 + "n" + ")" * 1001 + ";", DEPTH),
    ("n = T(T(T(T(n +)))) n;", "an expression is past the limit of 5000 operators"),
    ("T(T(T(T(" + "n" * 1000 + "++;))))", "macros it is larger than the limit of 8"),
    (" " * (8 << 20), "it is larger than the limit of 8 MB"),
], ids=["if", "else-if", "else-if-do", "brackets", "operators", "expansion", "size"])
def test_a_source_past_a_limit(body, cause):
    write("k.cl", f"{TENFOLD}kernel void k(int n) {{\n{body}\n}}\n")
    result = lint("k.cl")
    assert result.status == 2 and cause in result.err


@pytest.mark.parametrize("body", [
    "if (n == 1) { v[1] = 1; } else " * 990 + "v[0] = 1;",
    "if (n) v[0] = 1; else while (v[1] > 9) { v[1]--; } do v[2]--; while (0);" * 400,
    "v[0] = " + "!" * 4990 + "n;",
    'printf("' + "({" * 2000 + '");',
], ids=["else-if", "in-a-row", "operators", "string"])
def test_a_source_within_the_limits(body):
    assert [finding["line"] for finding in check(body + "\nif (LID) SYNC;")] == [2]


@pytest.mark.parametrize("count, status", [(500, 0), (501, 2)])
def test_the_number_of_launches(count, status):
    write("k.cl", CLEAN)
    write("k.launches", "".join(f'{{"kernel":"k","global":[{i + 2}]}}\n' for i in range(count)))
    result = lint("k.cl")
    assert result.status == status
    assert ("more than the limit of 500 distinct launches" in result.err) == bool(status)
