"""Makes text from a scanned repository safe to pass on."""

import re
from functools import lru_cache

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECRET = re.compile(
    r"""
    (?=[\w.~+/-]{8}|(?<=://))  # true of all that follow, and quickly false in prose
    (?:
        -----BEGIN[A-Z ]*PRIVATE\ KEY-----[\s\S]*?(?:-----END[A-Z ]*PRIVATE\ KEY-----|\Z)
        | \b(?:xox[a-z]|xapp)-[\w-]{8,}
        | \b(?:gh[pousr]|github_pat|glpat|npm|hf|ntn|secret|whsec|[spr]k_(?:live|test))[_-](?=[\w-]*\d)[\w-]{16,}
        | \bsk-[\w-]{16,} | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b | \bAIza[\w-]{30,}
        | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
        | \b\d{8,10}:[\w-]{35}
        | (?<=hooks\.slack\.com/)[\w/]{20,} | (?<=/api/webhooks/)\d+/[\w-]{20,}
        | (?<=://)[^\s/:@]{0,100}:[^\s/@]{1,200}(?=@)
        | (?<=Bearer\ )(?=[\w.~+/-]*\d)[\w.~+/-]{16,}=*
        | \b(?=[A-Za-z]*\d[A-Za-z]*\d[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{32,}\b
    )
    """,
    re.VERBOSE | re.ASCII,
)
_ASSIGNED_SECRET = re.compile(
    r"(?=[stpa])"  # their first letters, for speed
    r"""((?:secret|token|passw(?:or)?d|api_?key|private_?key)\w{0,20}["']?\s*[:=]\s*(["'`]))[^"'`\s]{8,}(?=\2)""",
    re.IGNORECASE,
)
REDACTED = "[redacted]"


def printable(text: str) -> str:
    """The text without characters that would steer a terminal or reorder a line."""
    return _CONTROL.sub("\ufffd", text)


@lru_cache(maxsize=256)  # a prompt is met again for every command that reaches it
def without_secrets(text: str) -> str:
    return _ASSIGNED_SECRET.sub(rf"\1{REDACTED}", _SECRET.sub(REDACTED, text))
