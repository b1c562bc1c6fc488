"""Follows a program that hangs, or seems to, while it runs."""
import contextlib
import json
import os
import re
import signal
import threading
from pathlib import Path

import pytest

from harness import BUILD, ROOT, TIMEOUT, start

FOLDER = BUILD / "tests/hangs"
HANG_AFTER_MS = 200


@contextlib.contextmanager
def killed_afterwards(process):
    def kill():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    timer = threading.Timer(TIMEOUT, kill)
    timer.start()
    try:
        yield process
    finally:
        timer.cancel()
        kill()
        process.communicate()


@contextlib.contextmanager
def following(words, program="hanging", env=None, **settings):
    """Gives the process once it is set up, with its log on stdout. It is killed afterwards."""
    settings = {"hang_after": HANG_AFTER_MS / 1000, **settings}
    with killed_afterwards(
            start([FOLDER / program, *words], env={"SIM_DEADLOCK": "off", **(env or {})},
                  log_format="json", log_file="/dev/stdout", **settings)) as process:
        assert "ready\n" in process.stdout
        yield process


def next_message(process, kind, only=False, stream=None, **fields):
    """On a busy machine any call may be slow enough for a report, so `fields` picks one.
    With `only`, no other line may come first."""
    passed = []
    for line in stream or process.stdout:
        message = json.loads(line) if line.startswith("{") else {}
        if message.get("type") == kind and fields.items() <= message.items():
            return message
        assert not only, line
        passed.append(line)
    pytest.fail(f"no {kind} message with {fields}, only: {''.join(passed)}")


def report(words, call, **settings):
    with following(words.split(), **settings) as process:
        return next_message(process, "hang", call=call)


def source_at(site):
    return (ROOT / site["file"]).read_text().splitlines()[site["line"] - 1].strip()


def text_of(message):
    """The text in one line, without what varies. A site reads <function>."""
    text = re.sub(r"\S+:\d+ in (\w+) \(\w+\+0x\w+\)", r"<\1>", message["message"])
    text = re.sub(r"thread \d+", "thread T", text)
    return " ".join(re.sub(r"for [\d.]+ m?s\b", "for a while", text).split())


def is_stopped(process):
    return Path(f"/proc/{process.pid}/stat").read_text().rsplit(") ", 1)[1].startswith("T")
