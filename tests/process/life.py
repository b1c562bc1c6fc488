"""Runs a case of the `life` program."""
from harness import BUILD, run

PROGRAM = BUILD / "tests/process/life"


def life(*arguments, **settings):
    return run([PROGRAM, *arguments], **settings)


def assert_ends_well(result, status=0):
    assert (result.status, result.out) == (status, "done\n"), result.err


def assert_ends_silently(result, status=0):
    assert_ends_well(result, status)
    assert "clautoflush[" not in result.err
