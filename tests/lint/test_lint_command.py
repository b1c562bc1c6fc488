"""The command line: output, exit status, folders, build options and awkward files."""
import json
import os
import re
from pathlib import Path

import pytest
from harness import run
from linting import CLEAN, FAULTY, LINT, check, lint, places, write

# Compiles only if WHO is defined, and is faulty only if that names a work-item.
CONFIGURED = "kernel void k(void) { if (WHO) barrier(CLK_LOCAL_MEM_FENCE); }\n"


def test_clean_file_is_silent():
    write("k.cl", CLEAN)
    result = lint("k.cl")
    assert (result.status, result.out, result.err) == (0, "", "")


def test_finding_reads_like_a_compilers():
    write("k.cl", FAULTY)
    result = lint("k.cl")
    assert (result.status, result.err) == (1, "")
    assert result.out.splitlines() == [
        "k.cl:3:25: warning: this condition may differ between work-items of a group, "
        "so that only some reach a barrier, in kernel 'k' [divergent-barrier]",
        "k.cl:3:9: note: it depends on get_local_id(), called here",
        "k.cl:4:9: note: it decides who reaches this barrier()",
        "k.cl:3:25: note: let every work-item get there: keep this condition around the work only, "
        "with no return, break or continue past the call; or, if the host rules this out, say so, "
        "as in __builtin_assume(n % 64 == 0)"]


def test_helper_is_reported_once_with_the_call_that_reaches_it():
    write("sync.h", "void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n")
    write("k.cl", '#include "sync.h"\nkernel void k(void) {\n'
                  "if (get_local_id(0)) {\nsync();\nsync();\n}}\n")
    result = lint("k.cl")
    assert places(result) == ["k.cl:3:5"]
    assert places(result, "note").count("./sync.h:1:19") == 1
    assert "k.cl:4:1: note: reached through this call" in result.out


def test_line_directive_is_followed_and_the_real_file_named():
    write("k.cl", '#line 101 "original.cl"\n' + FAULTY)
    result = lint("k.cl")
    assert places(result) == ["original.cl:103:25"]
    assert "k.cl: note: found while checking this file" in result.out


def test_file_without_kernels_has_its_functions_checked():
    write("k.cl", FAULTY.replace("kernel ", ""))
    assert "in function 'k' [divergent-barrier]" in lint("k.cl").out


def test_unused_helper_beside_a_kernel_is_not_checked():
    write("k.cl", FAULTY.replace("kernel void k", "void unused") + CLEAN)
    assert lint("-v", "k.cl").out == "k.cl: checked kernel 'k': barriers 1, loops 0, findings 0\n"


def test_endless_loop_and_jump_into_a_loop():
    write("k.cl", "kernel void k(int n) { if (n) goto in; for (;;) { n++; in:\n"
                  "if (get_local_id(0) < n)\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                  "barrier(CLK_LOCAL_MEM_FENCE); } }\n")
    assert places(lint("k.cl")) == ["k.cl:2:21"]


def test_variables_of_a_long_kernel_stay_apart():
    loop = "for (int i = 0; i < n; i++) {{ int a = 0; if (i) a = {}; if (a) SYNC; }}\n"
    body = loop.format("n") * 100 + loop.format("LID") + loop.format("n") * 100
    found = check(f"int kept = 0; if (n) kept = LID;\n{body}if (kept) SYNC;")
    assert [finding["line"] for finding in found] == [102, 203]


def test_thousands_of_branches():
    steps = "if (data[n++]) return;\nbarrier(CLK_LOCAL_MEM_FENCE);\n" * 3000
    write("k.cl", "kernel void k(global int *data, int n) {\n" + steps +
          "if (get_local_id(0))\nbarrier(CLK_LOCAL_MEM_FENCE); }\n")
    assert places(lint("k.cl")) == ["k.cl:6002:5"]


DOUBLING = "int f0(int x) { barrier(CLK_LOCAL_MEM_FENCE); return x; }\n" + "".join(
    f"int f{i + 1}(int x) {{ return f{i}(f{i}(x)); }}\n" for i in range(40))


@pytest.mark.parametrize("text, cause", [
    (None, "bad.cl: No such file or directory"),
    ("kernel void k(void) { nonsense; }", "bad.cl:1:23: error: use of undeclared identifier"),
    (FAULTY.encode("utf-16"), "encoding is not supported"),
    ("int f(int x) { return x ? f(x - 1) : 0; } kernel void k(void) { f(3); }", "'f' is recursive"),
    (DOUBLING + "kernel void k(void) { f40(1); }", "instructions with its helpers inlined"),
], ids=["missing", "syntax", "utf-16", "recursion", "exponential"])
def test_bad_file_is_explained_and_the_rest_are_checked(text, cause):
    if text:
        write("bad.cl", text)
    write("k.cl", FAULTY)
    result = lint("bad.cl", "k.cl")
    assert result.status == 2
    assert cause in result.err
    assert places(result) == ["k.cl:3:25"]


def test_file_with_all_its_code_switched_off_says_so():
    write("k.cl", f"#ifdef ON\n{FAULTY}#endif\n")
    result = lint("k.cl")
    assert result.status == 2
    assert "k.cl: holds no code" in result.err and "nothing was checked" in result.err
    write("other.cl", CLEAN)
    assert lint("k.cl", "other.cl").status == 0


@pytest.mark.parametrize("arguments, cause", [
    ([], "Usage:"),
    (["-DX", "k.cl"], "unknown option '-DX'; build options go after --"),
    (["k.cl", "--", "-D"], "-D needs a macro name"),
    (["k.cl", "--", "-D", "@file"], "-D needs a macro name, not '@file'"),
    (["k.cl", "--", "-I"], "-I needs a folder"),
    (["k.cl", "--", "-cl-std=CL9"], "invalid value 'CL9'"),
    (["k.cl", "--", "-include"], "-include needs a file"),
    (["k.cl", "-include"], "-include needs a value"),
    (["k.cl", "-include", "none.h"], "'none.h' file not found"),
    (["k.cl", "--format=xml"], "--format needs text or json, not 'xml'"),
    *((["k.cl", f"--local-size={text}"], f"numbers from 1 to 65536, not '{text}'")
      for text in ("", "0", "-8", "8,", "1,1,1,1", "eight", "8.5", "65537", "9" * 30)),
    (["k.cl", "--arg=n"], "--arg needs NAME=INTEGER, not 'n'"),
    (["k.cl", "--arg=n=1.5"], "--arg needs NAME=INTEGER"),
    (["empty"], "empty: no .cl file to check"),
])
def test_misuse(arguments, cause):
    write("k.cl", CLEAN)
    Path("empty").mkdir()
    result = lint(*arguments)
    assert result.status == 2
    assert cause in result.err


def test_help():
    result = lint("--help")
    assert result.status == 0
    assert result.out.startswith("Usage: clautoflush-lint")


def test_version():
    result = lint("--version")
    assert result.status == 0
    assert re.fullmatch(r"clautoflush-lint \d+\.\d+\.\d+ \(LLVM .*\)\n", result.out)


@pytest.mark.parametrize("options", [["-include", "host.h"], ["--", "-include", "host.h"]])
def test_include(options):
    write("deep/k.cl", CONFIGURED)
    write("host.h", "#define WHO get_local_id(0)\n")
    assert places(lint("deep/k.cl", *options)) == ["deep/k.cl:1:27"]


def test_json_holds_what_the_text_does():
    name = os.fsdecode(b'say "\xe9".cl')
    write(name, FAULTY)
    write("bad.cl", "nonsense")
    options = ["--local-size=8", "--arg", "n=3", name, "bad.cl"]
    result = lint("--format=JSON", *options)
    assert result.status == 2
    document = json.loads(result.out)
    [finding] = document.pop("findings")
    assert document == {"unchecked": ["bad.cl"],
                        "counts": {"files": 1, "kernels": 1, "with_barrier": 1, "silenced": 0}}
    said = [finding.pop("message")] + [note["message"] for note in finding.pop("notes")]
    text = lint(*options).out.splitlines()
    assert len(said) == len(text) and all(part in line for part, line in zip(said, text))
    assert finding == {
        "file": 'say "?".cl', "line": 3, "column": 25, "source": 'say "?".cl', "kernel": "k",
        "check": "divergent-barrier", "certain": True,
        "launch": {"local": [8], "args": {"n": 3}}, "work_items": [[0], [7]]}


def test_lost_output_is_an_error():
    write("k.cl", FAULTY)
    result = run(["sh", "-c", '"$0" k.cl >/dev/full', LINT], driver=None, preload=False)
    assert result.status == 2
    assert "cannot write" in result.err


@pytest.mark.parametrize("name, text", [
    ("crlf.cl", FAULTY.replace("\n", "\r\n")),
    ("bom.cl", FAULTY.encode("utf-8-sig")),
    ("latin1.cl", FAULTY.replace("{", "{ // größer").encode("latin-1")),
    ("my kernels/it's é.cl", FAULTY),
    ("kernel.txt", FAULTY),
], ids=["crlf", "bom", "latin-1", "spaces", "other-suffix"])
def test_awkward_files(name, text):
    write(name, text)
    assert places(lint(name)) == [f"{name}:3:25"]


def test_pipe_that_does_not_compile():
    result = run(["sh", "-c", 'echo nonsense | "$0" /dev/stdin', LINT], driver=None, preload=False)
    assert result.status == 2
    assert "nonsense" in result.err


def test_absolute_path_is_reported_whole(tmp_path):
    write("k.cl", FAULTY)
    assert places(lint(tmp_path / "k.cl")) == [f"{tmp_path}/k.cl:3:25"]


def test_folder_is_searched_in_order():
    for name in "b.cl", "a.cl", "deep/c.cl", "notes.txt", "a.headers/part.cl":
        write(f"saved/{name}", FAULTY)
    write("saved/d.nosource", "built from a binary\n")
    result = lint("saved")
    assert result.status == 1
    assert places(result) == ["saved/a.cl:3:25", "saved/b.cl:3:25", "saved/deep/c.cl:3:25"]
    assert "saved/d.nosource: not checked" in result.err


@pytest.mark.parametrize("options, status", [
    (["-DWHO=get_local_id(0)"], 1),
    (["-D", "WHO=get_group_id(0)"], 0),
    (["-DWHO=2 * get_local_id(0)"], 1),
    (["-DWHO=(__OPENCL_VERSION__ == 120 && get_local_id(0))"], 1),
    (["-DWHO=(__OPENCL_VERSION__ == 200 && get_local_linear_id())", "-cl-std=CL2.0"], 1),
    (["-DWHO=(__OPENCL_VERSION__ == 300 && get_local_linear_id())", "-cl-std=CL3.0"], 1),
    (["-DWHO=(__FAST_RELAXED_MATH__ && get_local_id(0))", "-cl-fast-relaxed-math"], 1),
    (["-DWHO=get_local_id(0)", "-cl-opt-disable", "-Werror", "-g"], 1),
])
def test_build_options(options, status):
    write("k.cl", CONFIGURED)
    result = lint("k.cl", "--", *options)
    assert (result.status, result.err) == (status, "")


def test_saved_options_headers_and_working_directory(tmp_path):
    write("saved/0123456789abcdef.cl",
          '#include "lib/given.h"\n#include "searched.h"\n#include "here.h"\n' + CONFIGURED)
    write("saved/0123456789abcdef.headers/lib/given.h", "#define WHO FIRST\n")
    write("saved/0123456789abcdef.options",
          ' -I "my include"\n-D LAST="sizeof(NAME) * get_local_id(0)"  -DNAME=\\"k\\"')
    write("saved/0123456789abcdef.cwd", f"{tmp_path}/program")
    write("program/my include/searched.h", "#define FIRST SECOND\n")
    write("program/here.h", "#define SECOND LAST\n")
    result = lint("saved/0123456789abcdef.cl")
    assert (result.status, result.err) == (1, "")
    assert lint("saved/0123456789abcdef.cl", "--", "-DLAST=1").status == 0


def test_only_opencl_options_reach_clang():
    write("k.cl", FAULTY)
    write("more", "-DWRONG=1 -oout")
    write("k.options", "-o out -MD -MF out @more -cl-nv-verbose -DX=$(touch${IFS}out) ;touch out")
    result = lint("k.cl")
    assert places(result) == ["k.cl:3:25"]
    assert "ignoring '-cl-nv-verbose', which is not an OpenCL build option" in result.err
    assert not Path("out").exists()


def test_unclosed_quote_in_saved_options():
    write("k.cl", CLEAN)
    write("k.options", '-I "somewhere')
    result = lint("k.cl")
    assert result.status == 2
    assert "quote that is never closed" in result.err
