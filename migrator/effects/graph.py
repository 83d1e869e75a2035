"""What the catalog adds to the call graph."""

from dataclasses import dataclass

from migrator.analysis.graph import Sink


@dataclass(slots=True, eq=False)
class LibrarySink(Sink):
    label: str = ""  # what a question calls it, where `call` says too little: a request's address, an SQL function
    overwrites: bool = False
    recipients: frozenset[str] = frozenset()  # of a message, with HOLEs where one is not known
    is_only_tested: bool = False  # a look-up whose result is tested and not used
    is_pinned: bool = False  # what a write to a cache stores is a choice, and no copy of an answer


class Preparation(Sink):
    """Sets a shared client's credentials or the like. That is part of making a request, if the command makes one."""

    __slots__ = ()


def label_of(sink: Sink) -> str:
    if sink.kind == "exec":
        return "exec"  # starting a process and stopping it are one question
    return (sink.label if isinstance(sink, LibrarySink) else "") or sink.call.partition(",")[0]
