"""The errors that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class TimtError(Exception):
    """A problem with the input or the machine. The message names the cause and the remedy."""


class UndrawableError(TimtError):
    """A text that cannot be drawn truthfully. The message reads `kind: detail`."""


def needs_extra(extra: str) -> str:
    """The end of a sentence. With timt installed, the command works from any folder."""
    return f"needs timt's `{extra}` extra: pip install 'timt[{extra}]'"


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them all if they are few."""
    names = sorted(set(known))
    if close := get_close_matches(name, names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
