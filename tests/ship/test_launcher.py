"""The launcher sets variables, finds the library and execs. Nothing here needs OpenCL."""
import os
import re
import shutil
import signal

import pytest

from harness import LAUNCHER, LIBRARY, ROOT, run, start, stop

OPTIONS = {
    "--mode": "eager", "--delay-ms": "0", "--log": "warn", "--log-file": "/var/a b=%p.log",
    "--log-format": "json", "--error-exitcode": "255", "--hang-after": "0.25", "--on-hang": "abort",
    "--kernel-dir": "/var/it's $(here) *",
}


def variable(option):
    return "CLAUTOFLUSH_" + option[2:].upper().replace("-", "_")


def launch(*words, launcher=LAUNCHER, **settings):
    return run([launcher, *words], driver=None, preload=False, **settings)


def variables(result):
    assert result.status == 0, result
    return dict(entry.split("=", 1) for entry in result.out.split("\0")[:-1])


def seen(*options, **settings):
    """The environment that the program gets."""
    return variables(launch(*options, "env", "-0", **settings))


def assert_refused(result, *phrases):
    assert (result.status, result.out) == (125, "")
    assert result.err.startswith("clautoflush: ") and result.err.count("\n") == 1
    for phrase in phrases:
        assert phrase in result.err


def copy_build(folder, libdir="."):
    (folder / libdir).resolve().mkdir(parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    shutil.copy(LAUNCHER, folder)
    shutil.copy(LIBRARY, folder / libdir)
    return folder / LAUNCHER.name


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_sets_its_variable_and_nothing_else(option):
    expected = {**seen(), variable(option): OPTIONS[option]}
    assert seen(option, OPTIONS[option]) == expected
    assert seen(f"{option}={OPTIONS[option]}") == expected


def test_the_callers_variables_reach_the_program_unchanged():
    names = set(re.findall(r"\b(\w+)=|\bfor (\w+)", LAUNCHER.read_text()))
    env = {a or b: "mine" for a, b in names if (a or b).islower() and "caf_" not in a + b}
    env["LC_ALL"] = "C.UTF-8"
    bare = variables(launch("-c", "exec env -0", launcher="sh", env=env))
    assert seen(env=env) == {**bare, "LD_PRELOAD": str(LIBRARY)}


def test_the_last_word_wins():
    assert seen("-q")["CLAUTOFLUSH_LOG"] == "quiet"
    assert seen("-q", "-v", log="trace", log_file="/dev/null")["CLAUTOFLUSH_LOG"] == "info"
    assert seen("--mode=off", mode="nonsense")["CLAUTOFLUSH_MODE"] == "off"
    assert seen("--log-file=", log_file="/dev/null")["CLAUTOFLUSH_LOG_FILE"] == ""


def test_help_and_manual_name_every_option_of_the_librarys():
    names = re.findall(r'"(CLAUTOFLUSH_\w+)"', (ROOT / "shim/options.c").read_text())
    assert sorted(names) == sorted(map(variable, OPTIONS))
    usage = launch("--help", mode="nonsense")
    manual = (ROOT / "scripts/clautoflush.1").read_text().replace("\\-", "-")
    assert (usage.status, usage.err) == (0, "")
    for option in OPTIONS:
        assert f"{option}=" in usage.out
        assert f"{option}=" in manual and variable(option) in manual


def test_version():
    assert re.fullmatch(r"clautoflush \d+\.\d+\.\d+\n", launch("--version").out)


@pytest.mark.parametrize("words, phrase", [
    ([], "no program"),
    (["-v", "--"], "no program"),
    (["--mode"], "--mode needs a value"),
    (["--moed=fix", "echo"], "unknown option --moed;"),
    (["-x", "echo"], "unknown option -x;"),
    (["--help=1", "echo"], "unknown option --help;"),
    (["--mode=fast", "echo"], '--mode="fast": expected fix, check, eager or off'),
    (["--log", "a\nb\x1b", "echo"], '--log="a?b?": expected quiet, warn, info or trace'),
])
def test_a_wrong_command_line_gets_one_line(words, phrase):
    assert_refused(launch(*words), phrase)


def test_a_bad_inherited_value_is_named_as_a_variable():
    assert_refused(launch("echo", on_hang="die"), 'CLAUTOFLUSH_ON_HANG="die"', "report or abort")


def test_relative_paths_become_absolute(tmp_path):
    env = seen("--log-file", " Logs/%p\r", kernel_dir="../K", cwd=tmp_path)
    assert env["CLAUTOFLUSH_LOG_FILE"] == f"{tmp_path}/Logs/%p"
    assert env["CLAUTOFLUSH_KERNEL_DIR"] == f"{tmp_path}/../K"


def test_arguments_after_the_program_are_its_own():
    words = ["--help", "", "a b", "*", "--", "$HOME", "-v", "\udcff"]
    assert launch("printf", "<%s>", *words).out == "".join(f"<{word}>" for word in words)


@pytest.mark.parametrize("name", ["-v", "a=b", "a b", "help"])
def test_a_program_with_an_odd_name(name, tmp_path):
    (tmp_path / name).write_text("#!/bin/sh\necho ran\n")
    (tmp_path / name).chmod(0o755)
    assert launch("--", name, env={"PATH": f"{tmp_path}:{os.defpath}"}).out == "ran\n"


def test_a_path_without_the_usual_tools():
    result = launch("--mode=OFF", shutil.which("env"), "-0", env={"PATH": "/nonexistent"})
    assert variables(result)["LD_PRELOAD"] == str(LIBRARY)


@pytest.mark.parametrize("program, status", [
    ("nowhere", 127), ("./nowhere", 127), ("./plain", 126), ("plain", 126), ("/", 126)])
def test_a_program_that_cannot_run_ends_as_under_env(program, status, tmp_path):
    (tmp_path / "plain").touch()
    settings = dict(cwd=tmp_path, env={"PATH": f"{os.defpath}:{tmp_path}"})
    assert launch(program, launcher="env", **settings).status == status
    result = launch(program, **settings)
    assert result.status == status and program in result.err


@pytest.mark.parametrize("script, status", [
    ("exit 0", 0), ("exit 42", 42), ("kill -TERM $$", -signal.SIGTERM)])
def test_the_programs_end_is_the_launchers(script, status):
    result = launch("sh", "-c", script)
    assert (result.status, result.out, result.err) == (status, "", "")


def test_the_program_keeps_the_process_id_and_gets_its_signals():
    process = start([LAUNCHER, "sh", "-c", "echo $$; exec sleep 1000"], driver=None, preload=False)
    try:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(signal.SIGUSR1)
        assert process.wait(120) == -signal.SIGUSR1
    finally:
        if process.poll() is None:
            stop(process)


def test_stdin_and_ignored_signals_are_inherited():
    script = """trap '' HUP; echo in | "$0" -v -q sh -c 'kill -HUP $$; cat'"""
    assert launch("-c", script, LAUNCHER, launcher="sh").out == "in\n"


def test_the_library_is_appended_once(tmp_path):
    def preloads(before, *words):
        return seen(*words, env={"LD_PRELOAD": before})["LD_PRELOAD"]

    other = shutil.copy(LIBRARY, tmp_path)
    assert preloads("") == preloads("", LAUNCHER) == preloads(other) == str(LIBRARY)
    assert preloads(f"libm.so.6 {LIBRARY}::libdl.so.2") == f"libm.so.6:libdl.so.2:{LIBRARY}"


def test_the_launchers_own_tools_are_not_preloaded():
    result = launch("-v", "--mode=fix", "true", env={"LD_PRELOAD": LIBRARY})
    assert result.err.count("saw no OpenCL call") == 1


@pytest.mark.parametrize("libdir", [".", "../lib"])
def test_a_moved_tree_is_found_through_links(libdir, tmp_path):
    copy_build(tmp_path / "old/bin", libdir)
    tree = (tmp_path / "old").rename(tmp_path / "-n'é\"w[*]$x")
    (tmp_path / "folder").symlink_to(tree / "bin")
    (tmp_path / "first").symlink_to("folder/clautoflush")
    (tmp_path / "path").mkdir()
    (tmp_path / "path/second").symlink_to("../first")
    library = str((tree / "bin" / libdir / LIBRARY.name).resolve())
    settings = dict(cwd=tmp_path, env={"PATH": f"{tmp_path}/path:{os.defpath}"})
    assert seen(launcher="./first", **settings)["LD_PRELOAD"] == library
    assert seen("first", launcher="sh", **settings)["LD_PRELOAD"] == library
    assert library in launch("cat", "/proc/self/maps", launcher="second", **settings).out


@pytest.mark.parametrize("name", ["a b", "a:b", "a\tb", "a\nb", "$LIB", "${ORIGIN}"])
def test_a_path_that_ld_preload_cannot_hold_is_refused(name, tmp_path):
    assert_refused(launch("echo", launcher=copy_build(tmp_path / name)), "LD_PRELOAD cannot hold")


def test_a_missing_library_is_refused(tmp_path):
    (tmp_path / "bin").mkdir()
    launcher = shutil.copy(LAUNCHER, tmp_path / "bin")
    assert_refused(launch("echo", launcher=launcher), "libclautoflush.so", str(tmp_path))


def test_under_bash_as_on_red_hat():
    def bash(*words):
        return launch("--posix", LAUNCHER, *words, launcher="bash", env={"LC_ALL": "C.UTF-8"})

    env = variables(bash("--mode", "\ufeff OFF\r", "--hang-after=007.5", "env", "-0"))
    assert (env["CLAUTOFLUSH_MODE"], env["LD_PRELOAD"]) == ("OFF", str(LIBRARY))
    assert_refused(bash("--delay-ms=²", "echo"), "a whole number")
    assert bash("nowhere").status == 127
