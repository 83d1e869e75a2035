"""What git leaves out: the rules of .gitignore files, and the files that it keeps in spite of them."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


class IgnoreFile:
    def __init__(self, prefix: str, content: str) -> None:
        """The prefix is the file's folder with a closing slash, or empty at the root."""
        self._prefix = prefix
        patterns: list[GitIgnoreSpecPattern] = []
        for row in content.splitlines():
            with suppress(ValueError, re.error):  # git passes over a rule that it cannot read, such as `build\`
                patterns.append(GitIgnoreSpecPattern(row))
        self._rules = GitIgnoreSpec(patterns, backend="simple")
        # Few paths match any rule, and one search finds that out many times faster than a loop over the rules.
        expressions = (pattern.regex.pattern for pattern in patterns if pattern.regex)
        self._any_rule = re.compile("|".join(re.sub(r"\(\?P<\w+>", "(?:", one) for one in expressions))

    def verdict(self, path: str) -> bool | None:
        inner = path[len(self._prefix) :]
        return self._rules.check_file(inner).include if self._any_rule.search(inner) else None


def is_ignored(path: str, files: list[IgnoreFile]) -> bool:
    """The files are those above the path, outermost first. A folder's path ends in a slash."""
    for file in reversed(files):
        if (verdict := file.verdict(path)) is not None:
            return verdict
    return False


class Checkout:
    """An ignored file that is not committed is one machine's own. It may hold secrets, or other settings elsewhere."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def has(self, path: str) -> bool:
        """Whether the file is committed. An export, which has no `.git`, holds only such files."""
        name = os.fsencode(path)
        # An entry ends in the length of its path, the path and a NUL. An index of version 4 matches nothing.
        return self._index is None or len(name).to_bytes(2, "big") + name + b"\0" in self._index

    @cached_property
    def _index(self) -> bytes | None:
        """Empty where it lies outside the scanned folder."""
        if not any(os.path.lexists(folder / ".git") for folder in (self._root, *self._root.parents)):
            return None
        index = self._root / ".git" / "index"
        with suppress(OSError):
            if os.path.realpath(index) == str(index) and index.is_file():
                return index.read_bytes()
        return b""
