"""When a test is given up."""

from testhint.judge.running.patience import Watch, patience_after
from testhint.judge.running.transcript import Run


def is_given_up(earlier, *beats):
    """Each beat is the classes loaded and the seconds worked so far. The clock plays no part."""
    watch = Watch(Run(), patience_after([earlier])._replace(seconds=3600))
    for loaded, worked in beats:
        watch.hear({"event": "heartbeat", "loaded": loaded, "worked": worked, "attaching": False})
    return watch.remaining == 0


def test_a_quick_test_that_spins_is_given_up_within_half_a_second():
    assert is_given_up(Run(), (900, 0.1), (900, 0.5))


def test_loading_classes_waiting_and_known_work_are_not_spinning():
    assert not is_given_up(Run(), (900, 0.1), (950, 0.5), (990, 0.9))
    assert not is_given_up(Run(), (900, 0.1), (900, 0.1), (900, 0.2))
    assert not is_given_up(Run(longest_work=0.3), (900, 0.1), (900, 1.5))
