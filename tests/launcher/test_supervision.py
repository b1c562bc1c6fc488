"""A launcher that waits must look to everyone like the program itself."""
import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import LAUNCHER, TIMEOUT, Result, environment, run, start, stop

WAITING = [LAUNCHER, "--mode=fix", "--error-exitcode=7"]

# It names each signal that it gets. Real-time signals queue, so a second delivery cannot hide.
LISTENER = [sys.executable, "-uc", """
import os, signal
wanted = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGRTMIN, signal.SIGRTMIN + 1}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("pid", os.getpid())
while (number := signal.sigwait(wanted)) != signal.SIGRTMIN + 1:
    print("got", int(number))
"""]


def shell(script):
    return run(["sh", "-c", script, "sh", *WAITING], driver=None, preload=False)


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def listening():
    process = start([*WAITING, *LISTENER], driver=None, preload=False)
    process.program = int(process.stdout.readline().split()[1])
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    wait_until(lambda: len(children.read_text().split()) == 2)
    yield process
    if process.poll() is None:
        stop(process)


def rest_of(process):
    process.send_signal(signal.SIGRTMIN + 1)
    assert process.wait(TIMEOUT) == 0
    return process.stdout.read()


@pytest.mark.parametrize("script, status", [
    ("exit 0", 0), ("exit 42", 42), ("kill -TERM $$", -signal.SIGTERM),
    ("kill -KILL $$", -signal.SIGKILL), ("ulimit -c 0; kill -SEGV $$", -signal.SIGSEGV),
    ("exec nowhere 2>&-", 127)])
def test_it_ends_as_the_program_did(script, status):
    assert run([*WAITING, "sh", "-c", script], driver=None, preload=False) == Result(status, "", "")


def test_a_program_that_is_missing():
    assert shell('"$@" nowhere') == Result(127, "", "clautoflush: nowhere: not found\n")


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to_launcher", "to_group"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGRTMIN])
def test_a_signal_arrives_once(listening, send, number):
    send(listening.pid, number)
    assert listening.stdout.readline() == f"got {int(number)}\n"
    assert rest_of(listening) == ""


def test_killing_the_launcher_kills_the_program(listening):
    tally = Path(f"/proc/{listening.program}/environ").read_text().split("CLAUTOFLUSH_TALLY=")[1]
    listening.kill()
    assert listening.communicate(timeout=TIMEOUT) == ("", "")
    left = Path(tally.split("\0")[0])
    left.unlink()
    left.with_suffix(".hangs").unlink()
    left.parent.rmdir()


def test_the_program_alone_can_be_stopped_and_continued(listening):
    os.kill(listening.program, signal.SIGSTOP)
    wait_until(lambda: state(listening.program) == "T")
    os.kill(listening.program, signal.SIGCONT)
    assert rest_of(listening) == ""


def test_the_program_inherits_signals_and_descriptors_unchanged():
    def inherited(*launcher):
        def prepare():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})
            os.close(0)

        return [subprocess.run([*launcher, *command], preexec_fn=prepare, capture_output=True,
                               check=True, env=environment(None, False), timeout=TIMEOUT).stdout
                for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"])]

    assert inherited(*WAITING) == inherited()


def test_pipelines():
    assert shell('echo in | "$@" cat').out == "in\n"
    assert shell('"$@" yes | head -1') == Result(0, "y\n", "")


def test_the_reader_sees_the_end_when_the_program_closes_stdout():
    process = start([*WAITING, "sh", "-c", "exec sleep 1000 >&-"], driver=None, preload=False)
    try:
        assert select.select([process.stdout], [], [], TIMEOUT)[0] and process.poll() is None
    finally:
        process.terminate()
    assert process.wait(TIMEOUT) == -signal.SIGTERM


def test_job_control_on_a_terminal(tmp_path):
    (tmp_path / "job").write_text("""
import signal
print("started")
print("read", input().upper())
signal.signal(signal.SIGINT, signal.SIG_DFL)
print("waiting")
signal.pause()
""")
    pid, terminal = pty.fork()
    if pid == 0:
        os.execve("/bin/bash", ["bash", "--norc", "-i"],
                  environment(None, False, {"PS1": "prompt>", "HISTFILE": "", "TERM": "dumb"}))
    screen = b""

    def converse(typed, expected):
        nonlocal screen
        os.write(terminal, typed.encode())
        while expected.encode() not in screen:
            assert select.select([terminal], [], [], TIMEOUT)[0], screen
            screen += os.read(terminal, 4096)
        screen = screen.split(expected.encode(), 1)[1]

    try:
        converse("", "prompt>")
        converse(f"{LAUNCHER} --require-opencl {sys.executable} {tmp_path}/job\n", "started")
        converse("\x1a", "Stopped")
        converse("", "prompt>")
        converse("fg\nword\n", "read WORD")
        converse("", "waiting")
        converse("\x03", "prompt>")
        converse("echo status $?\n", "status 130")
    finally:
        os.close(terminal)
        os.waitpid(pid, 0)
