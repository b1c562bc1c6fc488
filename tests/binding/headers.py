"""Each clEnqueue* of the system's OpenCL headers, with the positions of its wait list and of its
blocking flag (0 for none)."""
import re
import subprocess
from pathlib import Path


def commands_in(headers):
    commands = {}
    for header in sorted(headers):
        text = re.sub(r"\(\s*CL_CALLBACK[^)]*\)\s*\([^)]*\)|/\*.*?\*/", "", header.read_text(),
                      flags=re.DOTALL)
        for name, list_ in re.findall(r"(clEnqueue\w+?)(?:_fn\s*\)|_t)?\s*\(([^)]*)\)", text):
            parameters = list_.split(",")
            flags = [i for i, parameter in enumerate(parameters) if "cl_bool" in parameter]
            commands[name] = (len(parameters) - 2, *(flags or [0]))
    return commands


RULE = subprocess.check_output(["cc", "-M", "-DCL_TARGET_OPENCL_VERSION=300", "-include", "CL/cl.h",
                                "-xc", "/dev/null"], text=True)
FOLDER = Path(re.search(r"(\S+)/cl\.h", RULE)[1])
CORE = commands_in([FOLDER / "cl.h"])
ONLY_ON_WINDOWS = {*FOLDER.glob("cl_d3d*.h"), *FOLDER.glob("cl_dx9*.h")}
COMMANDS = commands_in(set(FOLDER.glob("cl*.h")) - ONLY_ON_WINDOWS - {FOLDER / "cl_icd.h"})
