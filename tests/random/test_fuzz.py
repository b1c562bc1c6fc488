"""Random programs. `make test` runs a slice of the seeds, and `make soak` all of them. On the
simulated driver they get the debug build, whose assertions check the model as they go."""
import os
import re

import pytest

from harness import BUILD, DEBUG_LIBRARY, run

FUZZ = BUILD / "tests/random/fuzz"
SOAK = bool(os.getenv("SOAK"))

# What each driver gets wrong by itself, whatever is flushed. docs/drivers.md has the reasons.
LIMITS = {
    "pocl": ["--without", "overtaking,failed_events"],
    "rusticl": ["--without", "out_of_order,failed_events"],
    "clover": ["--without", "out_of_order,failed_events", "--threads", 1],
    "oclgrind": ["--without", "out_of_order,failed_events", "--threads", 1],
}
NO_SPINS = ["--without", "spins"]
IN_ORDER = ["--without", "out_of_order"]

# The model knows the plain rules, under which the program's own thread makes every flush.
PLAIN = {"delay_ms": 0, "env": {"SIM_NAME": "Portable Computing Language"}}

# The share of the soak's seeds, in thousands; the generator's options; and the run's settings.
SIMULATED = {
    "model": (30, ["--model"], PLAIN),
    "correct programs": (5, ["--model", "--without", "forgotten_flushes"], PLAIN),
    "timer off": (20, NO_SPINS, {"delay_ms": 0}),
    "timer on": (15, [], {"delay_ms": 1}),
    "eager": (5, NO_SPINS, {"delay_ms": 0, "mode": "eager"}),
    "with findings": (5, [], {"delay_ms": 1, "log": "info", "log_file": os.devnull}),
    "as rusticl": (10, IN_ORDER, {"delay_ms": 1, "env": {"SIM_AS": "rusticl"}}),
    "as clover": (5, IN_ORDER, {"env": {"SIM_AS": "clover"}}),
    "as oclgrind": (5, [*IN_ORDER, "--threads", 1], {"env": {"SIM_AS": "oclgrind"}}),
    "by default": (1, [], {}),
    "as clvk": (2, IN_ORDER, {"delay_ms": 1, "env": {"SIM_NAME": "clvk"}}),
    "every third": (2, NO_SPINS, {"delay_ms": 0, "flush_every": 3}),
}


def all_right(options, first, count, **settings):
    result = run([FUZZ, *options, first, count], timeout=1800 if SOAK else 240, **settings)
    print(result.out)
    assert re.fullmatch(rf"{count} seeds, \d+ steps, 0 failed\n", result.out), result.err
    assert result.status == 0 and "clautoflush[" not in result.err


@pytest.mark.parametrize("name", SIMULATED)
def test_on_the_simulated_driver(name):
    thousands, options, settings = SIMULATED[name]
    first = 100000 * list(SIMULATED).index(name)
    all_right(options, first, thousands * (1000 if SOAK else 40), preload=DEBUG_LIBRARY,
              **settings)


@pytest.mark.parametrize("driver", LIMITS)
def test_on_a_real_driver(driver):
    all_right(LIMITS[driver], 0, 1000 if SOAK else 100, driver=driver)


def test_control_fails_and_prints_a_reduced_plan():
    result = run([FUZZ, "--threads", 1, "--tries", 1, 0, 100], preload=False)
    plan = re.findall(r"^ +\d+  (?:thread \d|callback):", result.out, re.MULTILINE)
    assert result.status == 1 and re.match(r"seed \d+: exit status 86\n", result.out)
    assert 3 <= len(plan) <= 10


def test_control_ends_on_a_driver_that_submits_at_once():
    all_right([], 0, 300, preload=False, env={"SIM_AS": "eager"})


def test_the_model_notices_a_needless_flush():
    result = run([FUZZ, "--model", "--tries", 0, 0, 100], delay_ms=0, mode="eager")
    assert result.status == 1 and "model" in result.err
