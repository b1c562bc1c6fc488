"""Files that clang does not take as they are."""
import pytest
from linting import FAULTY, check, lint, places, write


@pytest.mark.parametrize("text, error, remedy", [
    ("kernel void k(global FLOAT *v) {\n" + "v[0] = (FLOAT)OTHER;\n" * 50 + "}",
     "unknown type name 'FLOAT'", "give it with -- -DFLOAT=... or -include FILE"),
    ('#include "gone.h"\n', "'gone.h' file not found", "-- -IFOLDER"),
    ('// a kernel\n"kernel void k(void) {}\\n"\n', "error:", "inside a C string"),
    ('const char *source = "kernel void k(void) {}";', "error:", "inside a C string"),
    (f"STRINGIFY(\n{FAULTY})\n", "error:", "inside a C string"),
    ("kernel void k(void) { { local int inner; } }", "outermost scope", "move it there"),
    ("global int calls; kernel void k(void) { calls = STEP; }", "'STEP'", "-cl-std=CL2.0"),
    ("kernel void k(void) { barier(0); }", "'barier'", "if its host defines barier"),
], ids=["macro", "header", "lines", "variable", "stringify", "local", "version", "typo"])
def test_a_refusal_is_the_first_error_and_a_remedy(text, error, remedy):
    write("bad.cl", text)
    write("good.cl", FAULTY)
    result = lint("bad.cl", "good.cl")
    first, advice, counts = result.err.splitlines()
    assert result.status == 2
    assert first.startswith("bad.cl:") and error in first
    assert advice.startswith("clautoflush-lint: bad.cl: not checked: ") and remedy in advice
    assert counts == ("clautoflush-lint: files checked 1, not checked 1; kernels 1, "
                      "with a barrier 1; findings 1, silenced 0")


def test_opencl_2_is_tried_unless_a_version_is_given():
    write("k.cl", "global int calls;\n" + FAULTY.replace("get_local_id(0)", "atomic_inc(&calls)"))
    result = lint("k.cl")
    assert result.status == 1 and "checked with -cl-std=CL2.0" in result.err
    assert lint("k.cl", "--", "-cl-std=CL1.2").status == 2


@pytest.mark.parametrize("call, differs", [
    ("intel_sub_group_shuffle(n, 1)", True),
    ("qcom_sub_group_shuffle_xor((float4)n, 1, CLK_SUB_GROUP_WAVE_SIZE_QCOM, 0.0f).y", True),
    ("sub_group_rotate(n, 1)", True),
    ("qcom_get_physical_sub_group_id()", True),
    ("((float32)(LID)).sv", True),
    ("atomic_cmpxchg((volatile global ulong *)v, 0UL, 1UL)", True),
    ("qcom_dot8_acc(LID, 1u, 0)", True),
    ("qcom_dot8_acc(n, 1u, 0)", False),
    ("dot_acc_sat_4x8packed_ss_int(n, n, 0)", False),
    ("amd_bfe((uint)n, 1u, 2u) + mtk_madd(n, 1.0f)", False),
])
def test_a_vendors_function_does_not_stop_a_file(call, differs):
    assert len(check(f"if ({call} > 0) SYNC;")) == differs


@pytest.mark.parametrize("leaf, argument, differs", [
    ("x * 33", "n", False), ("x * 33", "get_local_id(0)", True),
    ("x + get_local_id(0)", "n", True)])
def test_deep_helpers_without_barrier_or_loop(leaf, argument, differs):
    helpers = f"int f0(int x) {{ return {leaf}; }}\n" + "".join(
        f"int f{i + 1}(int x) {{ return f{i}(f{i}(x)); }}\n" for i in range(40))
    write("k.cl", helpers + FAULTY.replace("get_local_id(0)", f"f40({argument})"))
    result = lint("k.cl")
    assert (len(places(result)), result.err) == (differs, "")


@pytest.mark.parametrize("text, line", [
    (f'R"(\n{FAULTY})"\n', 4),
    (f'// It\'s not R"(this)".\r\nR"CLC(\r\n// )"\r\n{FAULTY})CLC"', 6),
    (f'#include <string>\nstatic const std::string source = u8R"(\n{FAULTY})";\n', 5),
    ('R"(\n' + FAULTY.replace("{", '{\n)"\n// split for MSVC\nR"(') + ')"', 7),
    (f'#ifdef __cplusplus\nR"(\n#endif\n{FAULTY}#ifdef __cplusplus\n)"\n#endif\n', 6),
], ids=["plain", "delimiter", "variable", "pieces", "optional"])
def test_a_raw_string_is_read_with_its_own_lines(text, line):
    write('a "b"/k.opencl', text)
    assert places(lint('a "b"')) == [f'a "b"/k.opencl:{line}:25']


def test_a_raw_string_has_headers_and_comments():
    write("src/common.opencl", 'R"(\n#define WHO ID\n)"')
    write("src/id.h", "#define ID get_local_id(0)\n")
    write("src/k.cl", 'R"(\n#include "id.h"\nkernel void k(void) {\nif (WHO & 1) barrier(0);\n'
                      'if (WHO & 2) barrier(0); // NOLINT\n})"')
    assert places(lint("-include", "src/common.opencl", "src/k.cl")) == ["src/k.cl:4:9"]


@pytest.mark.parametrize("text, cause", [
    (f'\nR"(\n{FAULTY}', "k.cl:2: not checked: this raw string is never closed"),
    ('R"(int a =\n)" + value + R"(;)"', "k.cl:2: not checked: the host adds text between"),
    ('const char *s = R"(\n\nkernel void k(REAL x) {})";', "k.cl:3:15: error: unknown type"),
    ('const char *s = R"(\n\nkernel void k(REAL x) {})";', "if its host defines REAL"),
    ('#include "raw.cl"\n', "name that file with -include FILE"),
])
def test_a_raw_string_that_cannot_be_checked(text, cause):
    write("raw.cl", f'R"(\n{FAULTY})"')
    write("k.cl", text)
    result = lint("k.cl")
    assert result.status == 2 and cause in result.err
