"""What a guard, an interceptor, a filter or a parameter decorator gets out of its ExecutionContext."""

from dataclasses import dataclass, replace

from migrator.analysis import expressions, members
from migrator.analysis.values import DATA, Const, Items, Lib, Obj, Unknown, Value, loosen, options
from migrator.nest.dispatch import UNCERTAIN, Dispatch
from migrator.nest.metadata import Target

_PACKAGE = "@nestjs/common"
_SWITCHES = {"switchToHttp", "switchToRpc", "switchToWs"}
_PLACES = {"getRequest": 0, "getResponse": 1, "getContext": 0, "getData": 0, "getClient": 0, "getRoot": 0}
_OF_A_RESPONSE = (
    *("status", "sendStatus", "code", "json", "send", "end", "write", "writeHead", "redirect", "render"),
    *("header", "setHeader", "getHeader", "removeHeader", "set", "type", "contentType", "cookie", "clearCookie"),
)
_MISSING_METHOD = "MissingResponseMethod"


@dataclass(frozen=True)
class _Call:
    arguments: tuple[Value, ...]
    dispatch: Dispatch
    handler: Target | None


def of(arguments: list[Value], dispatch: Dispatch = UNCERTAIN, handler: Target | None = None) -> Lib:
    return Lib(_PACKAGE, "ExecutionContext", origin=_Call(tuple(arguments), dispatch, handler))


def _no_response() -> Obj:
    """The wrapper's own object. Calling a response's method on it throws, and a test for one may go either way."""
    return Obj(dict.fromkeys(_OF_A_RESPONSE, loosen(Lib(_PACKAGE, _MISSING_METHOD))), DATA)


def deliver(callee: Lib, arguments: list[Value]) -> Value | None:
    first, method, call = expressions.argument(arguments, 0), callee.method, callee.origin
    if (callee.package, callee.path) == (_PACKAGE, _MISSING_METHOD):
        return _no_response()
    if not isinstance(call, _Call):
        # A framework wraps it in a class of its own, as in `NecordExecutionContext.create(context)`.
        given = next((each for each in options(first) if isinstance(each, Lib)), None) if method == "create" else None
        if given is None or not isinstance(given.origin, _Call):
            return None
        # Each of several contexts has a type and a handler of its own.
        return given if given is first else replace(given, origin=_Call(given.origin.arguments, UNCERTAIN, None))
    if method in _SWITCHES:
        return replace(callee, path="ExecutionContext")
    if callee.path == f"ExecutionContext.{method}" and (known := _about_the_call(call, method)) is not None:
        return known
    values = Items(list(call.arguments))
    if method == "getArgs":
        return values
    if method == "getArgByIndex" and isinstance(first, Const) and isinstance(first.value, float):
        return members.item(values, int(first.value))
    if method == "getArgByIndex":
        return members.element(values)
    return members.item(values, _PLACES[method]) if method in _PLACES else None


def _about_the_call(call: _Call, method: str) -> Value | None:
    if method == "getType" and call.dispatch.context_type is not None:
        return Const(call.dispatch.context_type)
    if method == "getResponse" and not call.dispatch.may_have_a_response:
        return _no_response()
    if method == "getClass" and call.handler is not None:
        return Target(call.handler.info)
    return call.handler if method == "getHandler" else None


def changed_type(callee: Lib) -> Unknown | None:
    """After `setType`, the type that was taken for certain is not."""
    is_changed = callee.method == "setType" and isinstance(callee.origin, _Call)
    return Unknown("the type that an ExecutionContext is given") if is_changed else None
