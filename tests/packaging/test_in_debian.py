"""scripts/in-debian.sh, with mocks for the tools that need root. `make soak` runs the real ones."""
import os

import pytest

from harness import ROOT, run

MOCKS = {
    "id": "echo 0",
    "unshare": 'shift; exec "$@"',
    "mount": "true",
    "debootstrap": 'echo "debootstrap $3"; exit "${FAILURE:-0}"',
    "chroot": 'root=$1; shift 5; cd "$root/clautoflush" && exec env -i "$@"',
}


@pytest.fixture
def in_debian(tmp_path):
    for name, script in MOCKS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def call(release, *command, **env):
        return run([ROOT / "scripts/in-debian.sh", release, "a root", *command], cwd=tmp_path,
                   driver=None, preload=False, env={"PATH": f"{tmp_path}:{os.defpath}", **env})
    return call


def test_it_bootstraps_once_and_copies_the_tree_each_time(in_debian):
    first = in_debian("13", "sh", "-c", "mv Makefile stale; exit 7")
    assert (first.status, first.out) == (7, "debootstrap trixie\n")
    second = in_debian("13", "ls", "Makefile", "stale")
    assert second.out == "Makefile\n"


def test_a_failed_bootstrap_is_started_again(in_debian):
    assert in_debian("sid", "true", FAILURE=3).status == 3
    result = in_debian("sid", "true")
    assert (result.status, result.out) == (0, "debootstrap sid\n")


def test_an_unknown_release_is_refused(in_debian):
    result = in_debian("99", "true")
    assert (result.status, result.out) == (1, "") and "12, 13, testing or sid" in result.err


def test_a_folder_of_the_users_is_left_alone(in_debian, tmp_path):
    (tmp_path / "a root").mkdir()
    result = in_debian("13", "true")
    assert result.status == 1 and "not bootstrapped by this script" in result.err
    assert not list((tmp_path / "a root").iterdir())
