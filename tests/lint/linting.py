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


def check(body, *options, head=""):
    """The findings in a kernel with this body, whose first line is line 1."""
    write("k.cl", "#define LID ((int)get_local_id(0))\n#define GID ((int)get_global_id(0))\n"
                  "#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
                  f"{head}\nkernel void k(global int *v, int n) {{\n#line 1\n{body}\n}}\n")
    result = lint("--format=json", "k.cl", *options)
    assert result.status in (0, 1), result
    return json.loads(result.out)["findings"]


def stated(launch):
    """"16/8+4 n=3" is a global size, a local size, an offset and an argument."""
    sizes, *arguments = launch.split()
    sizes, _, offset = sizes.partition("+")
    values = zip(("global-size", "local-size", "global-offset"), (*sizes.split("/"), offset))
    return [f"--{name}={value}" for name, value in values if value] + [
        f"--arg={argument}" for argument in arguments]
