"""What the tests of harm share."""
from harness import BUILD, run

PROGRAM = BUILD / "tests/drivers/harm"
UNKNOWN = {"SIM_NAME": "Unheard Of"}


def harm(name, *words, **settings):
    return run([PROGRAM, name, *words], **{"delay_ms": 1, **settings})
