"""What the tests of findings and hang reports share."""
import re
from pathlib import Path

from harness import BUILD

FAULTY = BUILD / "tests/explain/faulty"

# "produce": "owed.c:10", from the comment that ends that line.
PLACES = {
    name: f"{path.name}:{number}" for path in Path(__file__).parent.glob("*.c*")
    for number, line in enumerate(path.read_text().splitlines(), 1)
    for name in re.findall(r"; +/\* ([a-z ]+) \*/$", line)}


def place(site):
    return f"{Path(site['file']).name}:{site['line']}"


def steady(text):
    """A log without what varies between runs or builds. A named line reads <name>."""
    for pattern, replacement in [
            (r"\[\d+\]", ""), (r"thread \d+", "thread T"), (r"\b[0-9a-f]{16}\b", "ID"),
            (r"(for|after) [\d.]+ m?s\b", r"\1 a while"), (r" \(faulty\+0x\w+\)", ""),
            (r"\S*/(\w+\.c:\d+)", r"\1"), (r"(stage|main)\.c:\d+", r"\1.c")]:
        text = re.sub(pattern, replacement, text)
    for name, where in PLACES.items():
        text = re.sub(rf"\b{where}\b", f"<{name}>", text)
    return text
