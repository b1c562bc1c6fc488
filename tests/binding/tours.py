"""Runs tour.c, and compares what it finds with the library and without."""
from harness import LIBRARY, SIM_DEADLOCK, run
from ways import SONAME, WAYS

TOUR, LINKED_TOUR = WAYS / "tour", WAYS / "tour-linked"
PARTIAL, MALI = WAYS / "libpartial.so", WAYS / "rockchip/libmali.so.1"
BY_LOOKUPS, BY_PLUGIN = f"lookups:{SONAME}", f"plug-in:{WAYS / 'libvisitor.so'}"
PRELOADED, AS_LAYER, BOTH = "preload", "layer", "preload+layer"


def vendors(folder, *drivers):
    """Settings that have the loader offer these drivers."""
    folder.mkdir(exist_ok=True)
    for driver in drivers:
        (folder / f"{driver.name}.icd").write_text(f"{driver}\n")
    return {"OCL_ICD_VENDORS": f"{folder}/"}


def tour(command, entry="", ahead=(), env={}, **options):
    """`entry` is how the library gets in. `ahead` are libraries that the program links first."""
    preload = [LIBRARY] * ("preload" in entry) + list(ahead)
    layer = {"OPENCL_LAYERS": LIBRARY} if "layer" in entry else {}
    return run(command, preload=":".join(map(str, preload)), env={**env, **layer}, **options)


def assert_cured_and_unchanged(command, entry, folder, ahead=(), env={}):
    """The tour hangs without the library. With it, the output is what a driver that submits at
    once gives bare. With its mode off, the drivers also get the very same calls. Returns the
    files of the platforms that were visited."""
    assert tour(command, "", ahead, env).status == SIM_DEADLOCK

    def logged(name, entry, **options):
        result = tour(command, entry, ahead, {**env, "SIM_AS": "eager", "SIM_LOG": folder / name},
                      **options)
        return result, (folder / name).read_text().splitlines()

    bare, calls = logged("bare.log", "")
    assert bare.status == 0 and bare.out.endswith("\nright\n"), bare
    assert tour(command, entry, ahead, env, delay_ms=0) == bare
    assert logged("off.log", entry, mode="off") == (bare, calls)
    return [line.split(" in ")[1] for line in bare.out.splitlines() if " in " in line]
