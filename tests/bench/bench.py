"""Measures the library beside a bare run and a peer. docs/performance.md explains the tables."""
import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
LOAD = BUILD / "tests/bench/load"
LIBRARY = str(BUILD / "libclautoflush.so")
NULL = {"OCL_ICD_VENDORS": str(BUILD / "tests/bench/libnull.so")}
POCL = {"OCL_ICD_VENDORS": "pocl.icd"}
RUSTICL = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}
VARIANTS = {
    "bare": {},
    "default": {"LD_PRELOAD": LIBRARY},
    "eager": {"LD_PRELOAD": LIBRARY, "CLAUTOFLUSH_MODE": "eager"},
    "check": {"LD_PRELOAD": LIBRARY, "CLAUTOFLUSH_MODE": "check"},
    "-v": {"LD_PRELOAD": LIBRARY, "CLAUTOFLUSH_LOG": "info"},
}
NO_TIMER = {"CLAUTOFLUSH_DELAY_MS": "0"}
ROUNDS = 11


def load(env, *words, under=()):
    done = subprocess.run([*under, LOAD, *map(str, words)], env={**os.environ, **env},
                          capture_output=True, text=True, timeout=600)
    if done.returncode:
        sys.exit(f"load {words} failed with {env}:\n{done.stderr}")
    return {**json.loads(done.stdout), "err": done.stderr}


def heading(title):
    print(f"\n| {title} | {' | '.join(VARIANTS)} |\n|{'---|' * (len(VARIANTS) + 1)}", flush=True)


def row(label, measure, rounds=1, digits=0, added=False):
    """The variants take turns, so that a change in the machine's load meets them all.
    A cell is the median and half the interquartile range; `added` takes bare's from the others."""
    samples = {name: [] for name in VARIANTS}
    for turn in range(rounds):
        for name in list(VARIANTS)[::-1 if turn % 2 else 1]:
            samples[name].append(measure(VARIANTS[name]))
    cells = []
    for name, values in samples.items():
        base = statistics.median(samples["bare"]) if added and name != "bare" else None
        cell = f"{statistics.median(values) - (base or 0):{'' if base is None else '+'}.{digits}f}"
        if rounds > 1:
            low, _, high = statistics.quantiles(values)
            cell += f" ±{(high - low) / 2:.{digits}f}"
        cells.append(cell)
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


LOADS = ["layers", "profiled", "chained", "synchronous", "notified"]


def instructions():
    """The difference between two lengths of run leaves start-up out."""
    def total(env, kind, launches):
        with tempfile.NamedTemporaryFile() as out:
            under = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={out.name}"]
            err = load({**NULL, **env}, kind, launches, under=under)["err"]
        return int(re.search(r"Collected : (\d+)", err)[1])

    heading("Instructions per launch")
    for kind in LOADS:
        row(kind, lambda env: (total(env, kind, 48000) - total(env, kind, 9600)) / 38400,
            added=True)


def per_launch(driver, kind, launches, n=2, unit=1):
    return lambda env: load({**driver, **env}, kind, launches, n)["ns"] / launches / unit


def nanoseconds():
    heading("Nanoseconds per launch")
    for kind in LOADS:
        row(kind, per_launch(NULL, kind, 1000000), ROUNDS, 1, added=True)
    cores = len(os.sched_getaffinity(0))
    for count in sorted({min(2 ** power, cores) for power in range(9)}):
        row(f"no event, threads: {count}", per_launch(NULL, "threads", 3200000, count), ROUNDS, 1,
            added=True)


def queues():
    heading("Nanoseconds per two launches and a clFinish")
    for count in (10, 100, 1000, 10000):
        row(f"live queues: {count}", per_launch(NULL, "queues", 400000, count, 0.5), ROUNDS,
            added=True)


def gates():
    heading("Milliseconds to put queues behind one producer's gates, and open those in order")
    for count in (4000, 8000, 16000):
        row(f"queues: {count}", lambda env: load({**NULL, **env}, "gated", 0, count)["ns"] / 1e6,
            3, 1)


def memory():
    def peak(label, kind, millions, options):
        row(f"{millions} million events, {label}",
            lambda env: load({**NULL, **options, **env}, kind, millions * 10**6)["kb"] / 1024,
            3, 1, added=True)

    heading("Peak memory, MB")
    peak("leaked, of 80 bytes each", "leaks", 2, {"NULL_EVENT_BYTES": "80"})
    for label, kind, options in (("released", "events", {}), ("leaked", "leaks", {}),
                                 ("released, timer off", "events", NO_TIMER),
                                 ("leaked, timer off", "leaks", NO_TIMER),
                                 ("with callbacks and no flushes", "callbacks", {})):
        for millions in (1, 10):
            peak(label, kind, millions, options)


def quiet():
    def start_ms(env):
        begin = time.perf_counter()
        subprocess.run(["true"], env={**os.environ, **env}, check=True,
                       stderr=subprocess.DEVNULL)
        return (time.perf_counter() - begin) * 1000

    heading("Waste")
    row("flushes in 100,000 commands that owe 100, timer off",
        lambda env: load({**NULL, **NO_TIMER, **env}, "owes", 100000, 1000)["flushes"])
    row("wake-ups in 3 idle seconds", lambda env: load({**NULL, **env}, "idle", 10, 3)["wakeups"])
    row("ms to run `true`", start_ms, 501, 2, added=True)


def streams(drivers):
    heading("Microseconds per tiny kernel")
    for name, (driver, launches) in drivers.items():
        row(name, per_launch(driver, "layers", launches, unit=1000), ROUNDS, 2)


def device():
    """LAUNCHES shortens it for a slow driver."""
    heading("Microseconds per tiny kernel on the first platform")
    for kind in LOADS:
        row(kind, per_launch({}, kind, int(os.getenv("LAUNCHES", 20000)), unit=1000), ROUNDS, 2)


def timer():
    heading("Milliseconds for 500 kernels, a 200 ms sleep and a read")
    for label, options in (("Rusticl", {}),
                           ("the same with DELAY_MS=10", {"CLAUTOFLUSH_DELAY_MS": "10"})):
        row(label, per_launch({**RUSTICL, **options}, "sleeps", 500, 200, 1e6 / 500), ROUNDS)


PARTS = {
    "instructions": instructions, "time": nanoseconds, "queues": queues,
    "gates": gates, "memory": memory, "waste": quiet, "timer": timer,
    "streams": lambda: streams({"pocl": (POCL, 50000), "Rusticl": (RUSTICL, 2000)}),
    "device": device,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="a library to preload for comparison")
    parser.add_argument("--without", default="", metavar="A,B", help="columns to leave out")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all but device if none")
    arguments = parser.parse_args()
    if arguments.peer:
        if not arguments.peer.is_file():
            parser.error(f"{arguments.peer} is not a file")
        VARIANTS["peer"] = {"LD_PRELOAD": str(arguments.peer.resolve())}
    for name in filter(None, arguments.without.split(",")):
        if name == "bare" or VARIANTS.pop(name, None) is None:
            parser.error(f"cannot leave out a column named {name}")
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part named {', '.join(unknown)}: choose from {', '.join(PARTS)}")
    for part in arguments.parts or list(PARTS)[:-1]:
        PARTS[part]()
