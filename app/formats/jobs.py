"""What earlier formats kept for a week: jobs, uploads, and the note of the split that was last shown."""

from typing import Any

from .sealed import Plain

_REMOVED_KINDS = ("amend", "tally", "baseline")
_PLAN = ("revision", "model", "parts", "part_rows")


def present_job(job: Plain) -> Plain:
    task = job["task"]
    if task["type"] in _REMOVED_KINDS:  # what they worked out is now worked out when it is asked for
        done = {"state": "done", "progress": 1, "result": None, "error": None, "error_kind": None}
        return job | done | {"task": {"type": "resort", "job": task.get("job")}}
    if job["state"] in ("done", "failed"):
        return job
    # It begins again, since the parts that it has stored would not fit those that it has yet to make.
    unplanned = {name: value for name, value in task.items() if name not in _PLAN}
    return job | {"task": unplanned, "expires": 0, "progress": 0, "checkpoints": [0]}


def present_upload(upload: list[Any]) -> list[Any]:
    """Its second field said whether a key that can only classify was kept from reading it."""
    return [upload[0], *upload[2:]]


def present_shown(_: list[Plain]) -> list[Plain]:
    """It knew texts by their documents' numbers, so there is nothing to compare with."""
    return []
