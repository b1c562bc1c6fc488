"""The script with which `make check` enforces the order of the library's layers."""
import subprocess

import pytest

from harness import ROOT


@pytest.mark.parametrize("base, model, complaint", [
    ("int low;", "extern int low; int *high = &low;", None),
    ("extern int high; int *low = &high;", "int high;", "uses high, which is in model"),
    ("int lock_mutex;", "extern int lock_mutex; int *high = &lock_mutex;", "uses lock_mutex"),
])
def test_layers(base, model, complaint, tmp_path):
    for layer, source in ("base", base), ("model", model):
        (tmp_path / layer).mkdir()
        subprocess.run(["cc", "-c", "-x", "c", "-", "-o", tmp_path / layer / "a.o"], input=source,
                       text=True, check=True)
    result = subprocess.run([ROOT / "scripts/layers.sh", tmp_path, "base", "model"],
                            capture_output=True, text=True)
    assert result.returncode == bool(complaint)
    assert complaint in result.stderr if complaint else not result.stderr
