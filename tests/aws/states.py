"""Runs a state machine, in as much of the States Language as the template uses. Anything more is an error."""

from concurrent.futures import ThreadPoolExecutor

_FLOW = {"Type", "Next", "End", "Retry", "Catch", "ResultPath", "OutputPath"}
_KNOWN = {
    "Task": _FLOW | {"Resource", "Parameters"},
    "Map": _FLOW | {"ItemsPath", "ItemSelector", "ItemProcessor", "MaxConcurrency"},
}


class TaskError(Exception):
    pass


def execute(machine, data, call):
    """`call(resource, parameters)` carries out a Task, or raises TaskError."""
    name = machine["StartAt"]
    while name:
        state = machine["States"][name]
        assert state.keys() <= _KNOWN[state["Type"]]
        try:
            result = _with_retries(state, data, call)
        except TaskError as error:
            if not (catcher := _for_any_error(state.get("Catch", ()))):
                raise
            data, name = _placed(data, catcher, {"Error": str(error)}), catcher["Next"]
        else:
            data = _at(_placed(data, state, result), state.get("OutputPath", "$"))
            name = None if state.get("End") else state["Next"]
    return data


def _with_retries(state, data, call):
    retrier = _for_any_error(state.get("Retry", ()))
    for _ in range(retrier["MaxAttempts"] if retrier else 0):
        try:
            return _run(state, data, call)
        except TaskError:
            continue
    return _run(state, data, call)


def _run(state, data, call):
    if state["Type"] == "Task":
        return call(state["Resource"], _filled(state["Parameters"], data))

    def iterate(item):
        given = _filled(state["ItemSelector"], data, {"Map": {"Item": {"Value": item}}})
        return execute(state["ItemProcessor"], given, call)

    with ThreadPoolExecutor(state["MaxConcurrency"]) as pool:
        return list(pool.map(iterate, _at(data, state["ItemsPath"])))


def _for_any_error(rules):
    return next((rule for rule in rules if rule["ErrorEquals"] == ["States.ALL"]), None)


def _filled(shape, data, context=None):
    filled = {}
    for key, value in shape.items():
        if key.endswith(".$"):
            filled[key[:-2]] = _at(context, value[1:]) if value.startswith("$$") else _at(data, value)
        else:
            filled[key] = _filled(value, data, context) if isinstance(value, dict) else value
    return filled


def _placed(data, rule, result):
    path = rule.get("ResultPath", "$")
    return result if path == "$" else data | {path.removeprefix("$."): result}


def _at(data, path):
    for key in path.split(".")[1:]:
        data = data[key]
    return data
