"""What a decoder writes: one text, or `<src>…</src><tgt>…</tgt>` (UMTIT's section 3.2).

The four tags have the ids after the vocabulary's, so that no text can spell them.
"""

from itertools import takewhile

from timt_baselines.vocabulary import EOS, Vocabulary


def token_count(output: str, vocabulary: Vocabulary) -> int:
    return len(vocabulary) + 4 * (output == "both")


def ids(output: str, vocabulary: Vocabulary) -> range:
    """Of the tags, in the order that they are written."""
    return range(len(vocabulary), token_count(output, vocabulary))


def written(source: str, target: str, output: str, vocabulary: Vocabulary) -> list[int]:
    if output != "both":
        return vocabulary.encode(target if output == "translation" else source)
    src, end_src, tgt, end_tgt = ids(output, vocabulary)
    return [src, *vocabulary.encode(source), end_src, tgt, *vocabulary.encode(target), end_tgt]


def transcribed(source: str, output: str, vocabulary: Vocabulary) -> list[int]:
    """As much as can be written of a text that has no translation."""
    if output != "both":
        return [*vocabulary.encode(source), EOS] if output == "transcript" else []
    src, end_src, *_ = ids(output, vocabulary)
    return [src, *vocabulary.encode(source), end_src]


def fields(tokens: list[int], output: str, vocabulary: Vocabulary) -> dict[str, list[int]]:
    """The text before `</src>`, and from there to `</tgt>`. Either may run to the end instead."""
    if output != "both":
        return {output: tokens}
    src, end_src, _, end_tgt = ids(output, vocabulary)
    rest = iter(tokens)
    return {
        field: [token for token in takewhile(end.__ne__, rest) if token < src]
        for field, end in (("transcript", end_src), ("translation", end_tgt))
    }
