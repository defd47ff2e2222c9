"""Translating texts in batches of like length."""

from collections.abc import Callable, Sequence

from timt_data.batches import batches


def by_length(
    texts: Sequence[str], translate: Callable[[list[str]], list[str]], size: int
) -> list[str]:
    """In the order of `texts`. Blank text gives blank text."""
    translations = [""] * len(texts)
    filled = [index for index, text in enumerate(texts) if text.strip()]
    for rows in batches(sorted(filled, key=lambda index: len(texts[index])), size):
        for row, text in zip(rows, translate([texts[row] for row in rows]), strict=True):
            translations[row] = text
    return translations
