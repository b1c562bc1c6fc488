"""The Containerfile and the Debian package, in containers that buildah makes from debootstrap's
roots. It takes root, but neither an engine nor a registry."""
import os
import platform
import re
import shutil
from pathlib import Path

import pytest

from expected import PROGRAM, assert_right
from harness import BUILD, ICDS, LIBRARY, ROOT, SIM_DEADLOCK, require
from ship import container_lines, made_in_turn, need_sysroot, succeeds, tool

TIMED_OUT = 124
SCENARIO = ["/scenario", "poll_read_after_flush"]

# Debian 11 has glibc 2.31, and its Oclgrind runs nothing until it is flushed.
LEGACY = """FROM debian-11
RUN apt-get update && apt-get install -y --no-install-recommends oclgrind ocl-icd-libopencl1
RUN mkdir -p /etc/OpenCL/vendors \\
    && find /usr/lib -name liboclgrind-rt-icd.so >/etc/OpenCL/vendors/oclgrind.icd
COPY scenario /scenario
"""


def bootstrapped(suite):
    root = BUILD / f"roots/base-{suite}"
    if not root.exists():
        part = root.with_suffix(".part")
        shutil.rmtree(part, ignore_errors=True)
        part.mkdir(parents=True)
        succeeds("unshare", "--mount", "debootstrap", "--variant=minbase", suite, part)
        part.rename(root)
    return root


class Buildah:
    def __init__(self, folder):
        self.folder = folder
        self.words = ["buildah", "--storage-driver=vfs", f"--root={folder}/storage",
                      f"--runroot={folder}/run"]

    def __call__(self, *words):
        return succeeds(*self.words, *words, env={"BUILDAH_ISOLATION": "chroot"}).strip()

    def start(self, image):
        return self("from", "--pull-never", image)

    def run(self, container, *command, options=()):
        return tool(*self.words, "run", "--isolation=chroot", *options, container, "--", *command)

    def base(self, name, files):
        container = self.start("scratch")
        for source, target in files.items():
            self("copy", container, source, target)
        self("commit", "--rm", container, name)

    def debian(self, name, suite):
        """It trusts what this machine trusts, so that it can fetch from behind the same proxy."""
        shared = [*Path("/usr/local/share/ca-certificates").glob("*.crt")]
        self.base(name, {bootstrapped(suite): "/", **{file: file for file in shared}})

    def build(self, name, recipe, *files):
        context = self.folder / name
        context.mkdir()
        (context / "Containerfile").write_text(recipe)
        for file in files:
            shutil.copy(file, context)
        self("build", "--pull-never", "-t", name, context)


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    require(shutil.which("buildah"), "buildah")
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    folder = tmp_path_factory.mktemp("buildah")
    yield Buildah(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def exported(buildah):
    """Builds the image "clautoflush", and gives the folder that -o writes."""
    need_sysroot()
    buildah.debian("debian-12", "bookworm")
    buildah.base("mamba", {Path(shutil.which("micromamba")).resolve(): "/bin/micromamba"})
    buildah("build", "--pull-never", "--build-arg=DEBIAN_IMAGE=debian-12",
            "--build-arg=MICROMAMBA_IMAGE=mamba", "-f", ROOT / "scripts/Containerfile",
            "-t", "clautoflush", "-o", buildah.folder / "out", ROOT)
    return buildah.folder / "out/opt/clautoflush"


@pytest.fixture(scope="module")
def legacy(buildah):
    """Builds the image "legacy", and gives a container of it in which the program has hung."""
    need_sysroot()
    made_in_turn("port-glibc")
    buildah.debian("debian-11", "bullseye")
    buildah.build("legacy", LEGACY, BUILD / "port-glibc" / PROGRAM.relative_to(BUILD))
    container = buildah.start("legacy")
    bare = buildah.run(container, "timeout", "20", *SCENARIO)
    assert (bare.status, bare.out) == (TIMED_OUT, "ready\n"), bare
    return container


def test_two_lines_cure_an_old_image(buildah, exported, legacy):
    buildah.build("cured", "\n".join(["FROM legacy", *container_lines()]))
    container = buildah.start("cured")
    assert_right(buildah.run(container, *SCENARIO))
    other = buildah.run(container, "sh", "-c", "echo $(uname 2>&1)")
    assert (other.status, other.out, other.err) == (0, "Linux\n", "")


def test_a_mount_cures_an_old_image(buildah, exported, legacy):
    options = ["-v", f"{exported}:/opt/clautoflush:ro",
               "-e", "LD_PRELOAD=/opt/clautoflush/lib/libclautoflush.so"]
    assert_right(buildah.run(legacy, *SCENARIO, options=options))


def test_the_library_of_a_plain_make_stops_an_old_images_programs(buildah, legacy):
    result = buildah.run(legacy, "true",
                         options=["-v", f"{LIBRARY}:/caf.so:ro", "-e", "LD_PRELOAD=/caf.so"])
    assert result.status != 0 and re.search(r"GLIBC_2\.3\d' not found", result.err), result


@pytest.fixture(scope="module")
def packages(buildah):
    """Builds the image "server", of this machine's release, and gives the packages for it."""
    buildah.debian("server", platform.freedesktop_os_release()["VERSION_CODENAME"])
    return made_in_turn("deb").split()


def test_the_checkers_package_brings_all_that_it_needs(buildah, packages):
    container = buildah.start("server")
    buildah("copy", container, *packages, "/")
    result = buildah.run(container, "sh", "-ec", """
        { apt-get update; apt-get install -y --no-install-recommends /clautoflush*.deb; } >&2
        echo 'kernel void k(void) { if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE); }' >a.cl
        clautoflush-lint a.cl""")
    assert result.status == 1 and re.search(r"a\.cl:1:.*barrier", result.out), result


def test_a_server_installs_the_package_preloads_it_everywhere_and_removes_it(buildah, packages):
    """docs/servers.md, step by step."""
    container = buildah.start("server")
    buildah("copy", container, packages[0], PROGRAM, ICDS["sim"], "/")

    def shell(script):
        return buildah.run(container, "sh", "-ec", script,
                           options=["-e", "OCL_ICD_VENDORS=/libsim.so"])

    def works(script):
        result = shell(script)
        assert result.status == 0, result
        return result

    works("apt-get update; apt-get install -y /clautoflush_*.deb ocl-icd-libopencl1")
    program = " ".join(SCENARIO)
    assert shell(program).status == SIM_DEADLOCK
    assert_right(shell(f"clautoflush {program}"))

    # A setuid program is out of the variable's reach, but not of the file's.
    page = (ROOT / "docs/servers.md").read_text()
    add, remove = re.findall(r"^(.*/etc/ld\.so\.preload) +#", page, re.MULTILINE)
    works("install -m 4755 /bin/cat /setuid-cat")
    maps = "setpriv --reuid=nobody env LD_PRELOAD=$(echo /usr/lib/*/libclautoflush.so) " \
        "/setuid-cat /proc/self/maps"
    assert "libclautoflush" not in works(maps).out
    works(add)
    assert "libclautoflush" in works(maps).out
    assert_right(shell(program))

    # In the wrong order, programs complain but still run.
    works("dpkg --remove clautoflush")
    assert "cannot be preloaded" in works("uname").err
    works(remove)
    assert works("uname").err == ""
    assert shell(program).status == SIM_DEADLOCK
