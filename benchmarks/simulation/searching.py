"""Searches for one category, by the owner and by a colleague, who each leave some texts unanswered."""

from collections.abc import Iterator

from .audit import Range
from .team import Team


def search(team: Team) -> None:
    name, path = team.chance.choice(team.world.names), team.chance.choice(["", *team.files])
    query = {"find": name, "file": path.removeprefix("/files/") or None, "limit": 40}
    team.send("POST", "/review/find", json={"category": name, "description": name})
    for _ in range(team.chance.choice([1, 4, 8])):
        key = team.chance.choice([{}, team.key_of("Ana")])
        offered = team.send("GET", "/review/uncategorised", query_string=query, headers=key).get_json()
        answers = [
            {"id": each["id"], "about": name, "categories": [name] * (name in team.world.truth(each["text"]))}
            for each in offered
            if team.chance.random() < 0.98
        ]
        taken_back = [each | {"categories": None, "undo": True} for each in answers[:1]]
        for sent in (answers, taken_back):
            assert (
                team.send("PUT", "/review", json={"answers": sent}, headers=key).get_json()["refused"] == []
            )


def shown_bounds(team: Team) -> Iterator[Range]:
    """Of every category, searched for or not."""
    for path, rows in {"": team.rows, **team.files}.items():
        texts = {each.text for each in rows}
        for name in team.world.names:
            shown = team.get("/review/progress", find=name, file=path.removeprefix("/files/") or None)
            wanted = sum(name in team.world.truth(text) for text in texts)
            assert shown["read"] + shown["unread"] == len(texts)
            assert wanted <= shown["found"] + shown["unread"], (name, shown, wanted)
            # With several categories, a yes that was given during a merge outlasts the undo of that.
            assert shown["found"] <= wanted or team.world.several, (name, shown, wanted)
            if shown["missed_at_most"] < shown["unread"]:
                yield Range("bound", wanted <= shown["found"] + shown["missed_at_most"], 0)
