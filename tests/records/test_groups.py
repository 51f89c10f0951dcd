"""Which names are in a group."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.records.groups import groups_of, in_group, split_name


def test_a_group_is_the_front_of_a_name_in_any_letter_case():
    names = ["Billing > Refund", "billing>Late fee", "Billing", "Bugs > App > Crash", "Other"]
    assert groups_of(names) == dict.fromkeys(names[:3], "Billing") | {"Bugs > App > Crash": "Bugs"}


@pytest.mark.parametrize(
    "name",
    ["Amount > 100", "Fee > $5", "Wait >= an hour", "Old -> new", "a => b", "<b>Bold</b>", "> 5", "Next >"],
)
def test_a_sign_that_is_there_for_another_reason_makes_no_group(name):
    assert groups_of([name, "Amount", "Other"]) == {}


def test_numbered_codes_are_in_their_group():
    assert set(groups_of(["Errors > 404", "Errors > 500"]).values()) == {"Errors"}


@given(st.text("ab ", min_size=1).filter(str.strip), st.text("cd> 1", min_size=1).map("c{}".format))
def test_a_joined_name_splits_into_its_parts(group, name):
    joined = in_group(group, name)
    assert split_name(joined) == (group.strip(), name.strip())
    assert in_group(group, joined) == joined
