"""hashcat, which opens the loader itself. It builds its kernels for minutes, so `make soak` runs
this file and `make test` does not."""
import hashlib
import shutil

from harness import require
from ways import assert_active, reported


def test_hashcat(tmp_path):
    require(shutil.which("hashcat"), "hashcat")
    digest = hashlib.md5(b"cat").hexdigest()
    result = reported(
        ["hashcat", "--force", "--quiet", "--potfile-disable", "-D1", "-m0", "-a3",
         digest, "?l?l?l"],
        driver="pocl", timeout=900, log="trace",
        env={f"XDG_{kind}_HOME": tmp_path for kind in ("CACHE", "DATA", "CONFIG")})
    assert (result.status, result.out) == (0, f"{digest}:cat\n"), result.err[-2000:]
    assert_active(result, "dlsym")
    assert "clEnqueueNDRangeKernel(queue " in result.err
