from contextlib import closing
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.memory.lessons import counters
from akashic_aurora.memory.recall.search import search
from akashic_aurora.store.events import Event
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store

FACTS = st.tuples(
    st.sampled_from(["lesson", "lesson", "merge", "undo", "retire", "vote", "setting"]),
    st.sampled_from("ab"),
    st.integers(1, 4),
)


def projected(events, step):
    with TemporaryDirectory() as home, closing(Store(Project(home), PROJECTIONS)) as store:
        store.create()
        for start in range(0, len(events), step):
            store.observe(*events[start : start + step])
            store.index.catch_up()
        found = sorted(match.lesson.fix for match in search(store, "common", 9))
        settings = store.index.rows("SELECT name, value FROM settings ORDER BY name")
        return found, counters.totals(store.index), settings


@given(st.lists(FACTS, min_size=1, max_size=10), st.randoms(use_true_random=False))
def test_projections_agree_whatever_the_order_and_however_often_an_event_arrives(facts, dice):
    events = []
    for number, (kind, name, time) in enumerate(facts):
        data = {"id": name, "lesson": name, "name": name, "useful": True, "value": number}
        if kind == "merge":
            kind, data = "lesson", data | {"id": "ab", "merges": ["a", "b"]}
        elif kind == "undo":
            kind, data = "retire", data | {"id": "ab", "undo": True}
        events.append(Event(f"e{number}", kind, time, "o", data | {"fix": f"common {number}"}))
    shuffled = dice.sample(events * 2, len(events) * 2)
    assert projected(shuffled, step=3) == projected(events, step=99)
