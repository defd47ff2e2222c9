"""Chinese punctuation for the outputs of a model that learnt from half-width text."""

import re
from itertools import cycle

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_FULL_WIDTH = dict(zip(",.?!:;()", "，。？！：；（）", strict=True))
# A mark inside a number, an address or an abbreviation stays, and so do the dots of an ellipsis.
_MARK = re.compile(
    r"(?<=\d)[,.:](?=\d)|(?<=[A-Za-z\d])\.(?=[A-Za-z\d])|(?<=[A-Z]\.[A-Z])\.|\.{2,}|:(?=//)"
    r"| ?([,.?!:;()]) ?"
)


def full_width(text: str) -> str:
    """The enumeration comma cannot be told from the plain one, and comes back as that."""
    if not re.search(f"[{_HAN}]", text):
        return text
    quotes = cycle("“”")
    text = re.sub(' ?" ?', lambda _: next(quotes), text)
    return _MARK.sub(lambda match: _FULL_WIDTH[match[1]] if match[1] else match[0], text)
