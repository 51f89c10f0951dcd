"""What signatures and quoted messages cost in accuracy."""

from ..bench import Bench
from ..mail import as_mail
from ..scores import accuracy, share_right
from ..tables import met, print_head, print_heading, print_row

_AFFORDABLE_POINTS = 3.0


def report(bench: Bench) -> None:
    print_heading(
        "E-mail",
        "A signature and a quoted message, drawn at random, stand under every training and test text. The "
        "quoted message is another text of the same file. Figures are percent right with `auto`.",
    )
    print_head("Set", "Plain", "As mail", "Fall", "Target", "Met")
    for name in bench.among(["banking77@10"]):
        train, test = bench.dataset(name).rows
        mailed, tests = bench.variant(name, "as mail", as_mail(train)), as_mail(test, seed=1)
        plain, score = (
            accuracy(bench, name),
            share_right(tests, bench.answers(mailed, file=bench.write(tests))),
        )
        fall = round(plain - score, 1)
        figures = (f"{figure:.1f}" for figure in (plain, score, fall))
        print_row(f"`{name}`", *figures, f"≤ {_AFFORDABLE_POINTS:g}", met(fall <= _AFFORDABLE_POINTS))
