"""The API table against the headers, the loader and the library's symbols. The compiler checks the
exported signatures, since each is defined after the headers have declared it."""
import re
import subprocess

from harness import LIBRARY, ROOT
from headers import COMMANDS
from ways import system_loader

NOT_OPENCL = {"dlsym", "exit", "dup2", "dup3", "__asan_default_options"}
LAYER = {"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer"}


def exports(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return set(re.findall(r" [TWDBRi] (\S+)", listing))


def table():
    """Each row's name and linkage."""
    rows = subprocess.check_output(["cc", "-E", "-P", "-DCALL(type,name,linkage,...)=name:linkage",
                                    ROOT / "include/loader/api_table.h"], text=True)
    return dict(re.findall(r"(\w+):(\w+)", rows))


def test_table_has_every_command_of_the_headers():
    assert COMMANDS.keys() <= table().keys()


def test_library_exports_the_tables_rows_unversioned_and_nothing_else():
    exported = {name for name, linkage in table().items() if linkage == "EXPORTED"}
    assert exports(LIBRARY) == exported | LAYER | NOT_OPENCL


def test_library_exports_every_command_of_the_loaders_and_no_other_name():
    loader = {name.split("@")[0] for name in exports(system_loader())}
    assert {name for name in loader if name.startswith("clEnqueue")} <= exports(LIBRARY)
    assert exports(LIBRARY) - LAYER - NOT_OPENCL <= loader


def test_library_needs_only_libc():
    dynamic = subprocess.check_output(["readelf", "-d", LIBRARY], text=True)
    needed = set(re.findall(r"NEEDED.*\[([a-z]+)", dynamic))
    assert needed <= {"libc", "ld", "libdl", "libpthread"}
