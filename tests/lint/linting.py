"""What the checker's tests share."""
import json
from pathlib import Path

from harness import BUILD, run

LINT = BUILD / "clautoflush-lint"

CLEAN = "kernel void k(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
FAULTY = """\
kernel void k(int n)
{
    if (get_local_id(0) < n)
        barrier(CLK_LOCAL_MEM_FENCE);
}
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def lint(*arguments):
    return run([LINT, *arguments], driver=None, preload=False)


def places(result, kind="warning"):
    return [line.partition(f": {kind}: ")[0] for line in result.out.splitlines()
            if f": {kind}: " in line]


MACROS = """#define LID ((int)get_local_id(0))
#define GID ((int)get_global_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
"""


def kernel(name, body):
    return f"kernel void {name}(global int *v, int n) {{\n#line 1\n{body}\n}}\n"


def findings_in(source, options):
    write("k.cl", MACROS + source)
    result = lint("--format=json", "k.cl", *options)
    assert result.status in (0, 1), result
    return json.loads(result.out)["findings"]


def check(body, *options, head=""):
    """The findings in a kernel with this body, whose first line is line 1."""
    return findings_in(f"{head}\n{kernel('k', body)}", options)


def record_of(name, launch):
    """"16x2/8x1+4 n=3" is a global size, a local size, an offset and an argument."""
    sizes, *arguments = launch.split()
    sizes, _, offset = sizes.partition("+")
    fields = zip(("global", "local", "offset"), (*sizes.split("/"), offset))
    return {"kernel": name, "args": dict(argument.split("=") for argument in arguments),
            **{field: text.split("x") for field, text in fields if text}}


def check_each(cases, *options, head=""):
    """The findings for each body and launch, where "/" is no launch. Starting clang takes far
    longer than checking such a kernel, so they share one run."""
    cases = {f"k{index}": case for index, case in enumerate(cases)}
    write("k.launches", json.dumps([record_of(name, launch)
                                    for name, (_, launch) in cases.items() if launch != "/"]))
    kernels = "".join(kernel(name, body) for name, (body, _) in cases.items())
    found = findings_in(f"{head}\n{kernels}", options)
    Path("k.launches").unlink()
    return [[finding for finding in found if finding["kernel"] == name] for name in cases]
