"""Translating texts in batches of like length."""

from collections.abc import Callable, Sequence

from timt_data.batches import batches


def by_length(
    texts: Sequence[str], translate: Callable[[list[str]], list[str]], size: int
) -> list[str]:
    """In the order of `texts`. Each distinct text is translated once, and a blank one is blank."""
    found: dict[str, str] = {}
    for batch in batches(sorted(filter(str.strip, dict.fromkeys(texts)), key=len), size):
        found.update(zip(batch, translate(batch), strict=True))
    return [found.get(text, "") for text in texts]
