"""Runs a healthy program bare and preloaded, and compares what the two runs have used."""
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, LIBRARY, Result

CENSUS = BUILD / "tests/support/libcensus.so"
CALLS = BUILD / "tests/support/libcalls.so"

WATCH, TIMER, COURIER = "clautoflush-dog", "clautoflush-tmr", "clautoflush-run"


@dataclass
class Footprint:
    result: Result
    threads: set
    descriptors: Counter
    heap_kb: int
    peak_kb: int
    calls: Counter  # all that reach the simulated driver, and on a real one those of calls.c


def measure(runner, library, driver="sim", env={}, **options):
    """`runner` takes the settings of harness.run. Of several processes, the largest counts."""
    with tempfile.TemporaryDirectory() as folder:
        census, log = Path(folder, "census"), Path(folder, "census-of-calls")
        log.touch()
        counting = {"SIM_LOG": log} if driver == "sim" else {"OPENCL_LAYERS": CALLS}
        result = runner(preload=f"{CENSUS} {library}", driver=driver,
                        env={"CENSUS": census, **counting, **env}, **options)
        assert result.status == 0, result
        notes = [line.split(" ", 1) for line in census.read_text().splitlines()]
        calls = [line.split()[0] for line in log.read_text().splitlines()]

    def noted(kind):
        return [value for what, value in notes if what == kind]

    return Footprint(result, set(noted("thread")),
                     Counter(re.sub(r"\d+", "N", file) for file in noted("descriptor")),
                     max(map(int, noted("heap"))), max(map(int, noted("peak"))),
                     Counter(calls + noted("call")))


def bare_and_preloaded(runner, **settings):
    return [measure(runner, library, **settings) for library in ("", LIBRARY)]


def differences(bare, ours, batches, heap_kb=1024, peak_kb=4096, guesses=0, varying=(),
                replaces_finish=False):
    """What the program could notice. `guesses` is how many flushes the timer may make where the
    program, or a busy machine, pauses. `varying` names calls whose number differs between runs."""
    added = {call: count for call, count in (ours.calls - bare.calls).items()
             if call not in varying}
    allowed = {WATCH, TIMER} if batches else {WATCH}

    # It may ask which driver it has, and each new queue's properties.
    queues = sum(count for call, count in bare.calls.items() if "CreateCommandQueue" in call)
    budget = {"clGetPlatformInfo": 8, "clGetDeviceInfo": 8 + 2 * queues,
              "clGetCommandQueueInfo": 3 * queues}
    flushes = min(added.get("clFlush", 0), guesses)
    markers = bare.calls["clFinish"] if replaces_finish else 0
    if batches and flushes:  # each may turn a clFinish into a marker and a wait
        allowed.add(COURIER)
        budget["clFlush"] = flushes
        markers += flushes
    for call in "clEnqueueMarkerWithWaitList", "clWaitForEvents", "clReleaseEvent":
        budget[call] = markers

    found = {
        "threads": ours.threads - bare.threads - allowed,
        "descriptors": ours.descriptors - bare.descriptors,
        "heap": max(0, ours.heap_kb - bare.heap_kb - heap_kb),
        "peak": max(0, ours.peak_kb - bare.peak_kb - peak_kb),
        "stderr": steady(ours.result.err) != steady(bare.result.err) and ours.result.err,
        "calls": {call: count for call, count in added.items() if count > budget.get(call, 0)},
    }
    return {what: value for what, value in found.items() if value}


def steady(text):
    return re.sub(r"\d+", "N", text)
