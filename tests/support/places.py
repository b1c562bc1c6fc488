"""Lets a test name a line of its program, by the comment that ends that line."""
import re
from pathlib import Path

from harness import ROOT


def places(*files):
    """Gives "produce": "owed.c:10", and so on, for these files under tests/."""
    return {name: f"{Path(file).name}:{number}" for file in files
            for number, line in enumerate((ROOT / "tests" / file).read_text().splitlines(), 1)
            for name in re.findall(r"(?:; +/\*|\)  #|0  #) ([a-z ]+?)(?: \*/)?$", line)}


def place(site):
    return f"{Path(site['file']).name}:{site['line']}"


def steady(text, named):
    """A log without what varies between runs or builds. A named line reads <name>."""
    for pattern, replacement in [
            (r"\[\d+\]", ""), (r"thread \d+", "thread T"), (r"\b[0-9a-f]{16}\b", "ID"),
            (r"(for|after) [\d.]+ m?s\b", r"\1 a while"), (r" \(\w+\+0x\w+\)", ""),
            (r"\S*/(\w+\.c:\d+)", r"\1"), (r"(stage|main)\.c:\d+", r"\1.c")]:
        text = re.sub(pattern, replacement, text)
    for name, where in named.items():
        text = re.sub(rf"\b{where}\b", f"<{name}>", text)
    return text
