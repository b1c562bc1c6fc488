"""What is expected of each scenario."""
from dataclasses import dataclass

from harness import BUILD

PROGRAM = BUILD / "tests/cure/scenario"


@dataclass
class Scenario:
    inserted: str     # on the simulated driver, the queue of each flush that the library adds
    hangs: str = ""   # the drivers where it hangs bare
    breaks: str = ""  # those where it may crash or go wrong bare; on the rest it ends right
    timer: bool = False


# The names are those of harness.driver_names.
ACROSS = "sim old-rusticl"
IN_MEMORY = "sim rusticl oclgrind"
POLLING = "sim rusticl clover oclgrind"

SCENARIOS = {
    "poll_marker_after_flush": Scenario("a", POLLING),
    "poll_read_after_flush": Scenario("a", POLLING),
    "poll_write_after_flush": Scenario("a", POLLING),
    "marker_of_1_1": Scenario("a", "sim", breaks="pocl rusticl"),
    "transfer_then_compute": Scenario("a", ACROSS),

    "finish_consumer": Scenario("a", ACROSS),
    "blocking_read": Scenario("a", ACROSS),
    "blocking_read_behind_consumer": Scenario("a", ACROSS),
    "blocking_map": Scenario("a", ACROSS),
    "wait_for_consumer": Scenario("a", ACROSS),
    "wait_for_consumer_and_producer": Scenario("a b", "old-rusticl"),
    "chain": Scenario("a b c d e f", ACROSS),
    "cycle": Scenario("a b", ACROSS),
    "released_events": Scenario("a b", ACROSS),
    "out_of_order": Scenario("d", ACROSS),
    "producer_on_another_thread": Scenario("a", ACROSS),
    "failed_read_flushes_nothing": Scenario("a", ACROSS),
    "retained_producer": Scenario("a", ACROSS),
    "fill_task_and_copy": Scenario("a b c", ACROSS),

    "poll_consumer": Scenario("a b", POLLING),
    "poll_end_time": Scenario("d", "sim clover", breaks="rusticl"),  # Rusticl 26.2 hangs, 25.0 not
    "callback": Scenario("a b", IN_MEMORY),
    "callback_enqueues": Scenario("a b", IN_MEMORY),
    "flush_consumer": Scenario("a", ACROSS),
    "release_consumer": Scenario("a", ACROSS),
    "spin_on_memory": Scenario(None, IN_MEMORY, timer=True),

    "wait_for_gate": Scenario("a", IN_MEMORY),
    "finish_behind_gate": Scenario(None, IN_MEMORY),  # b too, if it is flushed before it is open
    "callback_opens_gate": Scenario("a", IN_MEMORY),
    "poll_before_gate": Scenario("a", POLLING),
    "flush_then_open_gate": Scenario("a", "clover oclgrind"),
    "callback_behind_gate": Scenario("a b", IN_MEMORY),

    "finish_after_own_flush": Scenario("", breaks="old-rusticl"),
    "finish_after_inserted_flush": Scenario("a"),
    "poll_after_blocking_read": Scenario("", "clover"),
    "sleep_then_finish": Scenario(None, timer=True),
    "enqueue_beside_finish": Scenario(None, breaks="old-rusticl"),
    "enqueue_beside_blocking_read": Scenario(None, breaks="old-rusticl"),
    "flush_in_callback_during_finish": Scenario("a", breaks="old-rusticl"),
    "two_callbacks": Scenario("a"),
    "query_behind_gate": Scenario("a"),
    "callback_before_opening_gate": Scenario(None),
    "sleep_behind_gate": Scenario(None, timer=True),
    "event_outlives_queue": Scenario(""),
    "release_then_wait": Scenario("a a"),  # the second asks whether the queue has drained
    "callback_enqueues_during_finish": Scenario("a", breaks="old-rusticl"),

    "correct_pipeline": Scenario(""),
    "correct_late_flush": Scenario(""),
    "correct_poll": Scenario(""),
    "correct_callback": Scenario("", "oclgrind"),
    "correct_by_blocking_calls": Scenario(""),
    "correct_by_release": Scenario(""),
    "correct_after_failed_enqueue": Scenario(""),
}


def assert_right(result, inserted=None):
    """The scenario ended with the right data, and the library had nothing to say."""
    assert result.status == 0 and result.out.startswith("ready\nright"), result
    assert "clautoflush[" not in result.err
    if inserted is not None:
        assert result.out.split()[2:] == inserted.split()


def printed(result):
    """The numbers that a scenario printed, one to a line, before it ended right."""
    assert result.status == 0 and "\nright" in result.out, result
    assert "clautoflush[" not in result.err
    return [int(line) for line in result.out.splitlines()[1:-1]]
