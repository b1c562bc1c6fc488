"""Each way in, crossed with the other OpenCL libraries that a process may hold."""
import shutil

import pytest

from harness import ICDS
from tours import (AS_LAYER, BOTH, BY_LOOKUPS, BY_PLUGIN, LINKED_TOUR, MALI, PARTIAL, PRELOADED,
                   TOUR, assert_cured_and_unchanged, tour, vendors)
from ways import SONAME, WAYS, system_loader

SIM = ICDS["sim"]
NO_ICD_SYMBOL = WAYS / "libwhole.so"  # like clvk and Intel's CPU runtime
OTHER_DRIVERS = MALI, NO_ICD_SYMBOL
DRIVERS_PLUGIN = WAYS / "libvisitor-whole.so"  # which links that driver, and no loader

WAYS_IN = {
    "linked": (LINKED_TOUR, "symbols", PRELOADED),
    "plug-in": (TOUR, BY_PLUGIN, PRELOADED),
    "dlopen": (TOUR, BY_LOOKUPS, PRELOADED),
    "layer": (TOUR, BY_LOOKUPS, AS_LAYER),
    "linked-both": (LINKED_TOUR, "symbols", BOTH),
    "plug-in-both": (TOUR, BY_PLUGIN, BOTH),
    "dlopen-both": (TOUR, BY_LOOKUPS, BOTH),
}
# Each is a file, and its scope. One that is "ahead" comes before all that the program links.
COMPANY = {
    "forwarder-ahead": (PARTIAL, "ahead"),
    "forwarder-global": (PARTIAL, "global"),
    "forwarder-local": (PARTIAL, "local"),
    "driver-ahead": (MALI, "ahead"),
    "driver-global": (MALI, "global"),
    "driver-local": (MALI, "local"),
    "no-icd-symbol-ahead": (NO_ICD_SYMBOL, "ahead"),
    "no-icd-symbol-global": (NO_ICD_SYMBOL, "global"),
    "no-icd-symbol-local": (NO_ICD_SYMBOL, "local"),
    "driver-of-a-plug-in": (DRIVERS_PLUGIN, "local"),
    "loader-global": (None, "global"),
    "loader-local": (None, "local"),
}


@pytest.mark.parametrize("used", ["unused", "first", "last"])
@pytest.mark.parametrize("company", COMPANY)
@pytest.mark.parametrize("way", WAYS_IN)
def test_cell(way, company, used, tmp_path):
    program, visit, entry = WAYS_IN[way]
    file, scope = COMPANY[company]
    file = file or shutil.copy(system_loader(), tmp_path / "libOpenCL-bundled.so")

    other = [f"plug-in:{file}" if file in (PARTIAL, DRIVERS_PLUGIN) else f"lookups:{file}"]
    if file in (*OTHER_DRIVERS, DRIVERS_PLUGIN) and entry == AS_LAYER:  # No layer is on that path.
        other = ["careful", *other, "forgetful"]
    steps = {"unused": [visit], "first": [*other, visit], "last": [visit, *other]}[used]
    if scope != "ahead":
        steps.insert(0, f"{scope}:{file}")
    seen = assert_cured_and_unchanged([program, *steps], entry, tmp_path,
                                      ahead=[file] * (scope == "ahead"))
    assert len(seen) == 1 + (used != "unused")


@pytest.mark.parametrize("driver", OTHER_DRIVERS, ids=lambda file: file.name)
@pytest.mark.parametrize("way", ["dlopen", "layer", "dlopen-both"])
def test_loader_also_offers_a_driver_that_the_program_links(way, driver, tmp_path):
    program, visit, entry = WAYS_IN[way]
    seen = assert_cured_and_unchanged([program, visit], entry, tmp_path, ahead=[driver],
                                      env=vendors(tmp_path / "vendors", SIM, driver))
    assert sorted(seen) == sorted([SIM.name, driver.name])


@pytest.mark.parametrize("driver", OTHER_DRIVERS, ids=lambda file: file.name)
@pytest.mark.parametrize("entry", [PRELOADED, BOTH])
@pytest.mark.parametrize("close", [[], ["close"]], ids=["kept", "closed"])
def test_driver_is_tried_after_a_loader_with_no_platform(close, entry, driver, tmp_path):
    seen = assert_cured_and_unchanged([TOUR, BY_LOOKUPS, *close, f"lookups:{driver}"], entry,
                                      tmp_path, env=vendors(tmp_path / "none"))
    assert seen == [driver.name]


@pytest.mark.parametrize("way", [way for way in WAYS_IN if "linked" not in way])
def test_loader_with_no_platform_is_reopened_with_other_vendors(way, tmp_path):
    program, visit, entry = WAYS_IN[way]
    steps = [visit, "close", f"set:OCL_ICD_VENDORS={SIM}", visit]
    seen = assert_cured_and_unchanged([program, *steps], entry, tmp_path,
                                      env=vendors(tmp_path / "none"))
    assert seen == [SIM.name]


@pytest.mark.parametrize("entry", [AS_LAYER, BOTH])
def test_layer_lets_a_loader_with_no_platform_go_and_serves_the_next(entry, tmp_path):
    steps = [f"plug-in:{WAYS / 'libempty_loader.so'}", "close", BY_LOOKUPS]
    assert assert_cured_and_unchanged([TOUR, *steps], entry, tmp_path) == [SIM.name]


@pytest.mark.parametrize("close", [[], ["close"]], ids=["kept", "closed"])
def test_plugins_with_different_opencls_take_turns(close, tmp_path):
    """One that is closed may leave its address to the next."""
    steps = [BY_PLUGIN, *close, f"plug-in:{DRIVERS_PLUGIN}", *close] * 2
    seen = assert_cured_and_unchanged([TOUR, *steps], PRELOADED, tmp_path)
    assert seen == [SIM.name, NO_ICD_SYMBOL.name] * 2


def test_two_drivers_and_no_loader(tmp_path):
    steps = [f"lookups:{driver}" for driver in OTHER_DRIVERS * 2]
    seen = assert_cured_and_unchanged([TOUR, *steps], PRELOADED, tmp_path)
    assert seen == [driver.name for driver in OTHER_DRIVERS * 2]


# On Rockchip's boards libEGL is empty, and depends on libmali. So is either libMaliOpenCL, which
# the loader opens, or else libOpenCL itself.
@pytest.mark.parametrize("layout, entry", [
    ("icd", PRELOADED), ("icd", AS_LAYER), ("icd", BOTH), ("no-loader", PRELOADED)])
@pytest.mark.parametrize("program, visit", [
    ("tour-egl", BY_LOOKUPS), ("tour-egl", BY_PLUGIN), ("tour-egl-linked", "symbols"),
    ("tour", BY_LOOKUPS)], ids=["egl-dlopen", "egl-plug-in", "egl-linked", "dlopen"])
def test_rockchip(program, visit, layout, entry, tmp_path):
    env = vendors(tmp_path / "vendors", MALI.with_name("libMaliOpenCL.so.1"))
    if layout == "no-loader":
        env["LD_LIBRARY_PATH"] = MALI.with_name("no-loader")
        assert (env["LD_LIBRARY_PATH"] / SONAME).exists()
    steps = [visit]
    if visit == BY_PLUGIN and entry == AS_LAYER:  # Its symbols bind to libmali, past the loader.
        steps = ["careful", visit, "forgetful", BY_LOOKUPS]
    seen = assert_cured_and_unchanged([WAYS / program, *steps], entry, tmp_path, env=env)
    assert set(seen) == {MALI.name}


@pytest.mark.parametrize("scope", ["local", "global"])
@pytest.mark.parametrize("name", ["rusticl", "Unknown"])
def test_flush_behind_a_forwarder_is_made_only_with_a_marker(name, scope, tmp_path):
    """This driver's clFinish forgets what was flushed before, and a marker makes up for that."""
    def calls(log, **env):
        result = tour([TOUR, f"{scope}:{PARTIAL}", "careful", "idle", f"plug-in:{PARTIAL}"],
                      PRELOADED, delay_ms=1,
                      env={"SIM_AS": "rusticl", "SIM_NAME": name, "SIM_LOG": log, **env})
        assert result.status == 0, result
        return log.read_text()

    transparent = calls(tmp_path / "transparent.log")
    assert "clFlush q2" in transparent and "clEnqueueMarkerWithWaitList q2" in transparent
    opaque = calls(tmp_path / "opaque.log", PARTIAL_DRIVER=SIM)
    assert "clFinish q2" in opaque and "clFlush q2" not in opaque
