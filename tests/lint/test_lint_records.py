"""Files of launch records as people write them, and launches that test nothing."""
import json

import pytest
from linting import lint, write

SOURCE = """kernel void edge(global int *v, int n, float scale)
{
    if (get_global_id(0) < n)
        barrier(CLK_GLOBAL_MEM_FENCE);
}
"""
SAFE = '{"kernel":"edge","global":[16],"local":[8],"args":[null,16,0.5]}'
FAULTY = SAFE.replace("16,0.5", "10,0.5")
FOUND = "in the launch with global size 16, local size 8, n = 10\n"


def judge(records, source=SOURCE):
    write("k.cl", source)
    write("k.launches", records)
    return lint("k.cl")


SPELLINGS = {
    "cr": f"{FAULTY}\r{SAFE}\r",
    "crlf-and-bom": f"\ufeff{SAFE}\r\n\r\n{FAULTY}",
    "one-line": f"{FAULTY} {SAFE}{SAFE}\n",
    "list": json.dumps([json.loads(SAFE), json.loads(FAULTY)], indent=2),
    "reals": FAULTY.replace("16", "1.6e1").replace("8", "8.0").replace("10", "10.0"),
    "quoted-and-bare": FAULTY.replace("[16]", '["16"]').replace("[8]", "8").replace("10", '" 10"'),
    "case-and-spaces": '{"Kernel":" EDGE","GLOBAL":[16]," local ":[8],"Args":{"N ":10}}',
    "repeated": f"{SAFE}\n" * 2000 + FAULTY,
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_what_is_unambiguous_is_read(text):
    result = judge(text)
    assert (result.status, result.err) == (1, "") and FOUND in result.out


@pytest.mark.parametrize("bad, cause", [
    (SAFE[:40] + "\r", "not valid JSON"),
    (SAFE[:40], "not valid JSON"),
    ("# a comment\n", "not valid JSON"),
    ('{"kernel": "edge", "args": {"n": 16},}', "not valid JSON"),
    ('{"kernel":"edge","args":', "not valid JSON"),
    ("[]", "a record is an object"),
    ('{"local":[8]}', 'it has no "kernel"'),
    (SAFE.replace("[8]", "[8.5]"), '"local" needs one to three whole numbers from 1 to 65536'),
    (SAFE.replace("[8]", "[1,1,1,1]"), '"local" needs one to three'),
    (SAFE.replace("[16]", "[0]"), '"global" needs one to three'),
    (SAFE.replace("global", "LOCAL"), '"local" is there twice'),
    (SAFE.replace("global", "local"), "duplicate object key"),
    (SAFE.replace("16,", "16.5,"), "'n' needs a whole number"),
    (SAFE.replace("[null,16,0.5]", "3"), '"args" needs a list or an object'),
])
def test_a_bad_record_is_an_error_with_its_line_and_the_rest_count(bad, cause):
    result = judge(f"{SAFE}\r\n\r{bad}{FAULTY}\n")
    assert result.status == 2 and FOUND in result.out
    said, _counts = result.err.splitlines()
    assert "k.launches:3: skipping this launch: " in said and cause in said


def test_utf_16_is_refused():
    result = judge(FAULTY.encode("utf-16"))
    assert result.status == 2 and "k.launches:1: " in result.err and "UTF-8" in result.err


@pytest.mark.parametrize("old, new, warning", [
    ("edge", "egde", "ignoring the launches of 'egde', which is no kernel"),
    ("[null,16,0.5]", '{"m":16}', "'edge' has no parameter 'm'"),
    ("0.5", "0.5,1", "\"args\" has 4 values, but 'edge' takes 3"),
    ("16,", f"{2**32 + 16},", "ignoring the value of 'n', which does not fit"),
    ("local", "locale", 'ignoring "locale"'),
])
def test_what_matches_nothing_is_named_once(old, new, warning):
    odd = SAFE.replace(old, new)
    [said] = judge(f"{SAFE}\n{odd}\n{odd.replace('[16]', '[32]')}\n").err.splitlines()
    assert f"k.launches:2: {warning}" in said


FOLD = """kernel void fold(void)
{
    for (uint rest = get_local_size(0) / 2; rest > get_local_id(0); rest /= 2)
        barrier(CLK_LOCAL_MEM_FENCE);
}
"""
ONE = '{"kernel":"fold","global":[64],"local":[1]}\n'


@pytest.mark.parametrize("records", [ONE, ONE.replace("64", "1"), '{"kernel":"fold","global":[1]}'])
def test_groups_of_one_clear_nothing(records):
    result = judge(records, FOLD)
    assert result.status == 1 and "may differ" in result.out and "any local size" in result.out
    assert "'fold' is launched only in groups of one work-item" in result.err


def test_groups_of_one_keep_the_rest_of_their_launch():
    result = judge(SAFE.replace("[8]", "[1]"))
    assert result.status == 0 and "groups of one work-item" in result.err


def test_groups_of_one_count_if_the_kernel_requires_them_or_has_larger_ones():
    required = judge(ONE, "__attribute__((reqd_work_group_size(1, 1, 1))) " + FOLD)
    mixed = judge(SAFE + FAULTY.replace("[8]", "[1]"))
    assert (required.status, required.err, mixed.status, mixed.err) == (0, "", 0, "")
