"""Reports on a separate test file."""

import pytest

from app.engine.diagnostics.evaluation import evaluate
from app.engine.examples import Examples
from app.errors import Invalid
from app.records.reports import Confusion


def test_figures_worked_by_hand(linear):
    rows = [
        ("refund invoice", ("billing",)),
        ("payment receipt", ("billing",)),
        ("crash error", ("billing",)),
        ("glitch timeout", ("bug",)),
        ("parcel courier", ("post",)),
        ("zzqx", ()),
        ("refund", ()),
    ]
    report = evaluate(linear.model, Examples(*zip(*rows, strict=True)), None)
    assert (report.documents, report.accuracy, report.micro_f1, report.largest_share) == (5, 0.6, 0.6, 0.6)
    assert report.macro_f1 == pytest.approx((4 / 5 + 2 / 3 + 0) / 3, abs=1e-4)
    figures = {each.id: (each.documents, each.precision, each.recall) for each in report.categories}
    assert figures == {"billing": (3, 1, 0.6667), "bug": (1, 0.5, 1), "shipping": (0, None, None)}
    assert report.confusions == [Confusion("billing", "bug", 1), Confusion("post", "shipping", 1)]
    assert (report.out_of_scope, report.out_of_scope_none) == (2, 1)
    assert "post" in report.notes[-1]


def test_a_file_without_categories_is_refused(linear):
    with pytest.raises(Invalid, match="has a category"):
        evaluate(linear.model, Examples(["refund"], [()]), None)
