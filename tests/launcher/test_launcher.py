"""The launcher sets variables, finds the library and execs. Nothing here needs OpenCL."""
import os
import re
import shutil
import signal

import pytest

from harness import LAUNCHER, LIBRARY, ROOT, Result, run, start, stop

OPTIONS = {
    "--mode": "eager", "--delay-ms": "0", "--log": "warn", "--log-file": "/var/a b=%p.log",
    "--log-format": "json", "--error-exitcode": "255", "--hang-after": "0.25", "--on-hang": "abort",
    "--kernel-dir": "/var/it's $(here) *", "--grace-ms": "50", "--dump-signal": "usr1",
    "--suppress": "/dev/null", "--rules": "plain", "--flush-every": "16",
}


def variable(option):
    return "CLAUTOFLUSH_" + option[2:].upper().replace("-", "_")


def launch(*words, launcher=LAUNCHER, **settings):
    return run([launcher, *words], driver=None, preload=False, **settings)


def variables(result):
    assert result.status == 0, result
    return dict(entry.split("=", 1) for entry in result.out.split("\0")[:-1])


def seen(*options, **settings):
    """The environment that the program gets, without its process id."""
    env = variables(launch(*options, "env", "-0", **settings))
    assert env.pop("CLAUTOFLUSH_LAUNCHED").isdigit()
    return env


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
    for env in seen(option, OPTIONS[option]), seen(f"{option}={OPTIONS[option]}"):
        assert bool(env.pop("CLAUTOFLUSH_TALLY", None)) == (option == "--error-exitcode")
        assert env == expected


def test_the_callers_variables_reach_the_program_unchanged():
    bare = variables(launch("-0", launcher="env"))
    assert seen() == {
        **bare, "LD_PRELOAD": str(LIBRARY), "ASAN_OPTIONS": "verify_asan_link_order=0"}


@pytest.mark.parametrize("before, after", [
    ("detect_leaks=0", "verify_asan_link_order=0:detect_leaks=0"),
    ("verify_asan_link_order=1", "verify_asan_link_order=1")])
def test_the_callers_sanitizer_options_stay(before, after):
    assert seen(env={"ASAN_OPTIONS": before})["ASAN_OPTIONS"] == after


def test_a_program_with_its_own_asan_defaults_starts(tmp_path):
    (tmp_path / "own.c").write_text(
        'const char *__asan_default_options(void) { return "detect_leaks=0"; } int main() {}')
    assert launch("-fsanitize=address", "own.c", launcher="gcc", cwd=tmp_path).status == 0
    assert "does not come first" in run([tmp_path / "a.out"], driver=None).err
    assert launch(tmp_path / "a.out") == Result(0, "", "")


def test_the_last_word_wins():
    assert seen("-q")["CLAUTOFLUSH_LOG"] == "quiet"
    assert seen("-q", "-v", log="trace", log_file="/dev/null")["CLAUTOFLUSH_LOG"] == "info"
    assert seen("--mode=off", mode="nonsense")["CLAUTOFLUSH_MODE"] == "off"
    assert seen("--log-file=", log_file="/dev/null")["CLAUTOFLUSH_LOG_FILE"] == ""


def test_help_and_manual_name_every_option_of_the_librarys():
    names = re.findall(r'"(CLAUTOFLUSH_\w+)"', (ROOT / "shim/log/variables.c").read_text())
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
    (["--probe", "echo"], "--probe runs no program"),
    (["--mode=fast", "echo"], '--mode="fast": expected fix, check, eager, serial or off'),
    (["--log", "a\nb\x1b", "echo"], '--log="a?b?": expected quiet, warn, notice, info or trace'),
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


def test_the_callers_preloads_load_in_the_program_alone(tmp_path):
    (tmp_path / "noisy.c").write_text(
        '#include <unistd.h>\n__attribute__((constructor)) void f() { write(1, "noise", 5); }')
    assert launch("-shared", "-fPIC", "noisy.c", launcher="cc", cwd=tmp_path).status == 0
    result = launch("true", env={"LD_PRELOAD": f"{tmp_path}/a.out /nonexistent.so"})
    assert (result.status, result.out, result.err.count("nonexistent.so")) == (0, "noise", 1)


def test_a_script_with_no_interpreter_line(tmp_path):
    (tmp_path / "script").write_text('echo "$1"\n')
    (tmp_path / "script").chmod(0o755)
    assert launch("script", "a  b", env={"PATH": tmp_path}) == Result(0, "a  b\n", "")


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
    assert library in launch("cat", "/proc/self/maps", launcher="second", **settings).out


@pytest.mark.parametrize("name", ["a b", "a:b", "a\tb", "a\nb", "$LIB", "${ORIGIN}"])
def test_a_path_that_ld_preload_cannot_hold_is_refused(name, tmp_path):
    assert_refused(launch("echo", launcher=copy_build(tmp_path / name)), "LD_PRELOAD cannot hold")


def test_a_missing_library_is_refused(tmp_path):
    (tmp_path / "bin").mkdir()
    launcher = shutil.copy(LAUNCHER, tmp_path / "bin")
    assert_refused(launch("echo", launcher=launcher), "libclautoflush.so", str(tmp_path))


def test_values_are_passed_on_trimmed():
    assert seen("--mode", "\ufeff OFF\r")["CLAUTOFLUSH_MODE"] == "OFF"


def test_the_probe_gets_the_library_and_the_variables_but_no_preload(tmp_path):
    launcher = copy_build(tmp_path)
    assert_refused(launch("--probe", launcher=launcher), f"{tmp_path}/clautoflush-probe",
                   "not installed")
    probe = tmp_path / "clautoflush-probe"
    probe.write_text('#!/bin/sh\necho "$*|$CLAUTOFLUSH_LOG|$LD_PRELOAD"; exit 3\n')
    probe.chmod(0o755)
    assert launch("--probe", "-v", launcher=launcher) == Result(
        3, f"{tmp_path}/{LIBRARY.name}|info|\n", "")
