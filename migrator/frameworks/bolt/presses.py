"""A listener of all of Slack's interactions, which may ask both what was pressed and in which modal."""

from collections.abc import Iterator
from dataclasses import replace

from migrator.analysis.command_text import any_command
from migrator.analysis.graph import Edge, Frame
from migrator.analysis.interpreter import Interpreter
from migrator.analysis.values import Const, Value
from migrator.effects.trace import frames_below
from migrator.frameworks.payloads import IN_VIEW
from migrator.frameworks.records import Handler, Listener, Typed
from migrator.typescript import syntax

_ANOTHER_CONTROL = Const("?")


def listener_of_all(handler: Handler) -> Listener:
    return Listener("button", [], _InAnyModal(**vars(handler)), "slack")


class _InAnyModal(Handler):
    def read(self, interpreter: Interpreter, typed: Typed) -> Frame:
        frame = super().read(interpreter, typed)
        known = _places(frame)
        more = [each for each in self._presses(interpreter, typed) if _places(each) - known]
        frame.edges += [Edge(each, syntax.line(self.node), []) for each in more]
        return frame

    def _presses(self, interpreter: Interpreter, typed: Typed) -> Iterator[Frame]:
        """In each modal where the control makes a difference. The rest counts for whatever shows that modal."""

        def press(control: Value, modal: Value) -> Frame:
            return Handler.read(self, interpreter, replace(typed, command=control, pins={IN_VIEW: modal}))

        tests = [test for frame in frames_below(press(typed.command, any_command())) for test in frame.word_tests]
        modals = dict.fromkeys(test.word for test in tests)
        yield press(typed.command, any_command(others=frozenset(modals)))
        for modal in map(Const, modals):
            own = press(typed.command, modal)
            if _places(own) - _places(press(_ANOTHER_CONTROL, modal)):
                yield own


def _places(root: Frame) -> set[int]:
    """The calls that are made, and the controls that are shown."""
    frames = list(frames_below(root))
    sites = [each.site for frame in frames for each in frame.edges]
    sites += [each.site for frame in frames for each in frame.sinks]
    sites += [each.site for frame in frames for each in frame.components]
    return {each.id for each in [*sites, *[frame.node for frame in frames]] if each is not None}
