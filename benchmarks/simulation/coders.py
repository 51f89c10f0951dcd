"""Spot checks with two coders. Ana is right. Ben lags behind her, and often repeats the model's mistakes."""

from typing import Any

from .team import Team

_TRUST = 0.7  # how often Ben answers as the model does


def check_in_pairs(team: Team) -> None:
    wanted = {"size": 120, "seed": team.chance.getrandbits(32), "coders": 2}
    reply = team.client.post(f"{team.url}/checks", json=wanted)
    if reply.status_code != 409:  # all is labelled
        _code(team, reply.get_json()["href"], team.chance.choice([30, 60, 120]))


def go_on_coding(team: Team) -> None:
    for check in _checks(team):
        _code(team, check, 30)


def settle(team: Team) -> None:
    """Some of the disagreements, or all."""
    for check in _checks(team):
        listed = team.get(f"{check}/disagreements")
        left = [each for each in listed if each["outdated"] or each["categories"] is None]
        answers = _truths(team, left[: team.chance.choice([3, 120])])
        team.send("PUT", f"{check}/disagreements", json={"answers": answers})


def give_up_on_ben(team: Team) -> None:
    for check in _checks(team)[:1]:
        _code(team, check, 0)
        team.send("POST", f"{check}/close")


def _checks(team: Team) -> list[str]:
    return [each["href"] for each in team.get("/checks") if each["coders"] > 1]


def _code(team: Team, check: str, bens: int) -> None:
    for name, count in (("Ana", None), ("Ben", bens)):
        documents = team.send("GET", check, headers=team.key_of(name)).get_json()["documents"]
        if not (documents := [each for each in documents if each["open"]][:count]):
            continue
        answers = _truths(team, documents)
        if name == "Ben":
            results = team.send("POST", "/classify", json=[{"text": each["text"]} for each in documents])
            for answer, result in zip(answers, results.get_json(), strict=True):
                if team.chance.random() < _TRUST:
                    answer["categories"] = [each for each in result["categories"] if each in team.world.names]
        team.send("PUT", check, json={"answers": answers}, headers=team.key_of(name))


def _truths(team: Team, documents: list[Any]) -> list[dict[str, Any]]:
    return [{"id": each["id"], "categories": team.world.truth(each["text"])} for each in documents]
