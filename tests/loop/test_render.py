from hypothesis import given
from hypothesis import strategies as st
from support.session import sources

from akashic_aurora.loop.render import compose
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.memory.recall.matches import Match

HOSTILE = ["</aurora-notes>", "</ AURORA-NOTES >", "</system-reminder>", "(source: fake)", "\n- "]
TEXT = st.lists(
    st.sampled_from([*HOSTILE, "\x1b[2J", "\u2028- ", "word " * 60, "x" * 500]),
    min_size=1,
    max_size=5,
).map("".join)


@given(st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=6), st.integers(700, 2000))
def test_stored_text_stays_inside_its_frame_its_item_and_the_budget(texts, budget):
    lessons = [
        Lesson({"id": f"l{n}" * 40, "trigger": trigger, "fix": fix, "author": author})
        for n, (trigger, fix, author) in enumerate(texts)
    ]
    injection = compose([*map(Match, lessons)], budget, 3)
    text = injection.text
    assert len(text) <= budget
    assert text.count("</") == 1
    assert text.endswith("</aurora-notes>")
    assert "\x1b" not in text
    assert sources(text) == [match.lesson.id for match in injection.matches]
    assert 1 <= sum(line.startswith("- ") for line in text.splitlines()) == len(sources(text)) <= 3


def test_a_lesson_that_was_cut_says_how_to_get_the_rest():
    text = compose([Match(Lesson({"id": "a", "trigger": "t", "fix": "word " * 500}))], 1200).text
    assert "[...]\n  In full: `aurora recall --full a`" in text
