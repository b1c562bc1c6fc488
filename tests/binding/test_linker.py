"""Plug-ins, the dynamic linker's lock, and its room for thread-local data."""
import shutil
import signal

import pytest

from harness import BUILD, ICDS, LIBRARY, SIM_DEADLOCK, run

HOST = BUILD / "tests/binding"
LAYER = {"OPENCL_LAYERS": LIBRARY}
RIGHT = (0, "waiting\nright\n")

under_lock = pytest.mark.parametrize("moment", ["load", "unload"])
each_way = pytest.mark.parametrize("preload, layer", [(True, {}), (False, LAYER)],
                                   ids=["preload", "layer"])


def plugin(moment, *fillers, env={}, **settings):
    return run([HOST / "opener", *fillers, HOST / "libplugin.so"], log_format="json",
               env={"PLUGIN_AT": moment, **env}, **settings)


@under_lock
def test_control(moment):
    assert plugin(moment, preload=False).status == SIM_DEADLOCK
    assert plugin(moment, preload=False, env={"SIM_AS": "eager"}).status == 0


@under_lock
@each_way
@pytest.mark.parametrize("options", [{}, {"log": "info"}, {"log": "trace"}], ids=str)
def test_plugin_joins_a_thread_that_owes_a_flush(moment, preload, layer, options):
    result = plugin(moment, preload=preload, env=layer, **options)
    assert (result.status, result.out) == RIGHT, result
    assert len(result.messages("finding")) == len(options)


# Oclgrind and Mesa take that lock themselves.
@under_lock
@pytest.mark.parametrize("mode", ["fix", "check", "off"])
def test_plugin_joins_a_thread_on_pocl(moment, mode):
    result = plugin(moment, driver="pocl", mode=mode)
    assert (result.status, result.out) == RIGHT, result


@under_lock
@each_way
def test_hang_under_the_linkers_lock_is_reported(moment, preload, layer):
    result = plugin(moment, preload=preload, hang_after="0.05", on_hang="abort",
                    env={"PLUGIN_HANGS": 1, "SIM_DEADLOCK": "off", **layer})
    assert result.status == -signal.SIGABRT
    assert [hang["verdict"] for hang in result.messages("hang")] == ["user-event-unset"]


def test_layer_loads_when_static_tls_is_used_up(tmp_path):
    fillers = [shutil.copy(HOST / "libcrowd.so", tmp_path / f"{i}.so") for i in range(200)]
    assert plugin("run", *fillers, preload=False).status == SIM_DEADLOCK
    result = plugin("run", *fillers, preload=False, env=LAYER)
    assert (result.status, result.out) == RIGHT, result


def test_layer_serves_a_library_whose_variables_have_opencls_names():
    command = [HOST / "opener", HOST / "libpointers.so"]
    assert run(command, preload=False).status == SIM_DEADLOCK
    result = run(command, preload=False, env=LAYER)
    assert (result.status, result.out) == RIGHT, result


def test_mode_off_lets_a_loader_be_reopened_with_other_vendors(tmp_path):
    result = run([HOST / "reopen", tmp_path, ICDS["sim"]], mode="off")
    assert (result.status, result.out) == (0, "closing\nSimulated\nclosing\n"), result
