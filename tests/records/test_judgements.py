"""Yes and no on one category."""

from hypothesis import given
from hypothesis import strategies as st

from app.records.judgements import Judged, Question

NAMES = "abc"


@given(st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from([True, False, None]))), st.booleans())
def test_a_label_claims_only_what_was_answered(answers, multi_label):
    questions = {name: Question(name, NAMES, multi_label, None) for name in NAMES}
    judged, said = Judged(()), dict.fromkeys(NAMES)
    for name, answer in answers:
        is_anothers = not multi_label and any(said[other] for other in NAMES if other != name)
        if not multi_label and answer:
            said = dict.fromkeys(NAMES, False)
        elif not multi_label and said[name]:
            said = dict.fromkeys(NAMES)
        if answer or not is_anothers:
            said[name] = answer
        judged = questions[name].answered(judged, answer)
        assert {each: questions[each].answer_in(judged) for each in NAMES} == said
        assert bool(judged.label) == any(each is not None for each in said.values())
