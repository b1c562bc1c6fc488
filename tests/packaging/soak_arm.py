"""Arm under qemu-user, on the simulated driver: the tarballs, Arm Compute Library, and reports."""
import pytest

from expected import assert_right
from harness import BUILD, ROOT, SIM_DEADLOCK, run
from ship import (STANDALONE, assert_fits_glibc, check_scenarios, in_turn, made_in_turn, succeeds,
                  tarball)

PORT = BUILD / "port-aarch64"


def emulated(machine, root, *folders, preload=(), cpu="max"):
    """The words that start a program. `folders` come before the root's own libraries."""
    folders = [*folders, root / "lib64", *root.glob("usr/lib/*-linux-gnu*")]
    return [f"qemu-{machine}", "-cpu", cpu, "-L", root,
            "-E", "LD_LIBRARY_PATH=" + ":".join(map(str, folders)),
            "-E", "LD_PRELOAD=" + ":".join(str(file) for file in preload if file)]


def debian(suite, *packages):
    root = BUILD / f"roots/arm64-{suite}"
    with in_turn():
        if not root.exists():
            succeeds(ROOT / "scripts/unpack-debian.sh", suite, "arm64", root, *packages)
    return root


def debian_12():
    return debian("bookworm", "libdw1", "libstdc++6")


def debian_13():
    return debian("trixie", "libarm-compute-dev", "libdw1t64", "ocl-icd-opencl-dev")


def compiled(source, folder, *flags):
    succeeds("aarch64-linux-gnu-g++", "-g", ROOT / source, *flags, "-idirafter", "/usr/include",
             "-o", folder / "program")
    return folder / "program"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    tree = tarball("glibc", tmp_path_factory.mktemp("tarball"), "MACHINE=aarch64")
    made_in_turn("port-aarch64")
    return tree / "lib/libclautoflush.so"


@pytest.mark.parametrize("machine, glibc", [("aarch64", 17), ("arm", 28)])
def test_the_tarball_on_the_glibc_that_it_was_built_for(machine, glibc, tmp_path):
    tree = tarball("glibc", tmp_path, f"MACHINE={machine}")
    assert_fits_glibc(tree, glibc)
    root, library = BUILD / f"sysroot-{machine}", tree / "lib/libclautoflush.so"
    check_scenarios(machine, lambda folder, preload: emulated(
        machine, root, folder, preload=[preload and library]))

    # Only binfmt_misc could start an Arm program from another, so this one starts a native one.
    assert succeeds(*emulated(machine, root), tree / "bin/clautoflush",
                    "printenv", "LD_PRELOAD") == f"{library}\n"


def test_the_scenarios_behind_arm_compute_library(library):
    """It exports some of OpenCL, so those calls go through it and the others do not."""
    root = debian_13()
    check_scenarios("aarch64", lambda folder, preload: emulated(
        "aarch64", root, folder, preload=[preload and library, "libarm_compute.so"]))


@pytest.fixture(scope="module")
def compute(library, tmp_path_factory):
    """Runs a program whose only OpenCL is Arm Compute Library, which opens Debian's loader."""
    root = debian_13()
    program = compiled("tests/packaging/compute_library.cpp", tmp_path_factory.mktemp("compute"),
                       "-idirafter", root / "usr/include/aarch64-linux-gnu",
                       root / "usr/lib/aarch64-linux-gnu/libarm_compute.so",
                       "-Wl,--allow-shlib-undefined")

    def outcome(scenario, ways, env, **options):
        env = {"OCL_ICD_VENDORS": PORT / STANDALONE.parent / "libsim.so", **env}
        if "layer" in ways:
            env["OPENCL_LAYERS"] = library
        words = emulated("aarch64", root, preload=["preload" in ways and library])
        return run([*words, program, scenario], driver=None, preload=False, env=env, **options)
    return outcome


every_way = pytest.mark.parametrize("ways", ["preload", "layer", "preload and layer"])


@every_way
def test_a_program_of_arm_compute_librarys_is_cured(ways, compute):
    bare = compute("across", "", {"SIM_PATIENCE_MS": 1000})
    assert (bare.status, bare.out) == (SIM_DEADLOCK, "ready\n"), bare
    assert_right(compute("across", ways, {}, delay_ms=0))


@every_way
def test_a_correct_one_gets_no_stale_data(ways, compute):
    """After a flush, this driver's clFinish needs a marker that Arm Compute Library lacks."""
    forgetful = {"SIM_AS": "rusticl", "SIM_LAG_MS": 60000}
    assert compute("flush", "", forgetful).out == "ready\nwrong\n"
    assert_right(compute("sleep", "", forgetful))
    assert_right(compute("sleep", ways, forgetful))


@pytest.mark.parametrize("cpu", ["cortex-a72", "max"], ids=["plain", "authenticating"])
@pytest.mark.parametrize("release", [debian_12, debian_13])
def test_a_hang_report_unwinds_signed_return_addresses(release, cpu, library, tmp_path):
    """The user's line is a frame above the call. Debian 12's libdw knows nothing of signatures."""
    program = compiled("tests/hangs/behind_hpp.cpp", tmp_path, "-mbranch-protection=standard",
                       PORT / STANDALONE / "libOpenCL.so.1")
    words = emulated("aarch64", release(), PORT / STANDALONE, preload=[library], cpu=cpu)
    result = run([*words, program], driver=None, preload=False, env={"SIM_DEADLOCK": "off"},
                 hang_after=2, on_hang="abort", log_format="json", cwd=tmp_path)
    site = result.messages("hang")[0]["site"]
    assert site["function"] == "main" and site["file"].endswith("behind_hpp.cpp"), site
