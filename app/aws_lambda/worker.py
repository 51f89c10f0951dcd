"""The worker's tasks: how they are sent, and how they are carried out."""

import logging
import time
import traceback
from contextvars import ContextVar
from typing import Any

import msgspec
from msgspec import Struct

from ..errors import SortwellError
from ..jobs.runners import Ticket
from ..records.ids import new_id
from ..service.installation import Installation
from .clients import Client

log = logging.getLogger("sortwell")

# Work hands itself on after this share of the invocation, which leaves time for the step that it is in.
_WORKING_SHARE = 0.5
# The template turns off Lambda's recursion detection, so this bounds the bill if a job should never end.
# It is about a day of work. Whoever next asks about the job starts a new chain from its checkpoint.
MOST_STEPS = 200

_step = ContextVar("step", default=0)


class Run(Struct, tag_field="task", tag="run"):
    ticket: Ticket
    step: int = 1  # its place in a chain of invocations, each sent by the one before


class SortPart(Struct, tag_field="task", tag="sort-part"):
    ticket: Ticket
    part: int


class Sweep(Struct, tag_field="task", tag="sweep"):
    pass


class TaskFailed(Exception):
    """Lambda logs an exception's message, which may quote a document. This one names only the kind."""


def connect(installation: Installation, worker: str, state_machine: str | None) -> None:
    functions, machines = Client("lambda"), Client("stepfunctions")

    def dispatch(ticket: Ticket) -> None:
        if _step.get() >= MOST_STEPS:
            log.warning("Job %s of %s pauses after %d steps.", ticket.job, ticket.classifier, MOST_STEPS)
            return
        task = msgspec.json.encode(Run(ticket, _step.get() + 1))
        functions.call("invoke", FunctionName=worker, InvocationType="Event", Payload=task)

    def fan_out(ticket: Ticket, parts: int) -> None:
        given = msgspec.json.encode({"ticket": ticket, "parts": list(range(parts))}).decode()
        try:
            # A call that is sent twice starts one execution. Its name cannot be used again for 90 days.
            machines.call("start_execution", stateMachineArn=state_machine, name=new_id(), input=given)
        except SortwellError as error:
            log.warning("The parts are sorted in turn: %s", error)
            dispatch(ticket)

    installation.runners.dispatch = dispatch
    installation.runners.fan_out = fan_out if state_machine else None


def perform(installation: Installation, event: dict[str, Any], context: Any) -> dict[str, Any]:
    try:
        task = msgspec.convert(event, Run | SortPart | Sweep)
    except msgspec.ValidationError:
        log.warning("An event that is neither a request nor a task was ignored.")
        return {}
    started = time.monotonic()
    outside = _step.set(task.step if isinstance(task, Run) else 0)
    try:
        match task:
            case Run():
                seconds = _WORKING_SHARE * context.get_remaining_time_in_millis() / 1000
                installation.run_job(task.ticket, started + seconds)
            case SortPart():
                installation.run_part(task.ticket, task.part)
            case Sweep():
                installation.sweep()
    except Exception as error:
        log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        raise TaskFailed(type(error).__name__) from None
    finally:
        _step.reset(outside)
    log.info({"task": event["task"], "ms": round(1000 * (time.monotonic() - started), 1)})
    return {}
