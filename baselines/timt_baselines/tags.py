"""What a decoder writes: one text, or `<src>…</src><tgt>…</tgt>` (UMTIT's section 3.2).

The four tags have the ids after the vocabulary's, so that no text can spell them.
"""

from timt_baselines.vocabulary import EOS, Vocabulary


def token_count(output: str, vocabulary: Vocabulary) -> int:
    return len(vocabulary) + 4 * (output == "both")


def _tags(vocabulary: Vocabulary) -> range:
    return range(len(vocabulary), token_count("both", vocabulary))


def written(source: str, target: str, output: str, vocabulary: Vocabulary) -> list[int]:
    if output != "both":
        return vocabulary.encode(target if output == "translation" else source)
    src, end_src, tgt, end_tgt = _tags(vocabulary)
    return [src, *vocabulary.encode(source), end_src, tgt, *vocabulary.encode(target), end_tgt]


def transcribed(source: str, output: str, vocabulary: Vocabulary) -> list[int]:
    """As much as can be written of a text that has no translation."""
    if output != "both":
        return [*vocabulary.encode(source), EOS] if output == "transcript" else []
    src, end_src, *_ = _tags(vocabulary)
    return [src, *vocabulary.encode(source), end_src]


def fields(tokens: list[int], output: str, vocabulary: Vocabulary) -> dict[str, list[int]]:
    """Whatever the tags: text is transcript at first and after `<src>`, and translation after
    `</src>` or `<tgt>`. A field that has text is not opened again, and `</tgt>` closes both."""
    if output != "both":
        return {output: tokens}
    src, end_src, tgt, end_tgt = _tags(vocabulary)
    transcript, translation = list[int](), list[int]()
    opens = {src: transcript, end_src: translation, tgt: translation, end_tgt: []}
    current = transcript
    for token in tokens:
        if token in opens:
            current = [] if opens[token] else opens[token]
        else:
            current.append(token)
    return {"transcript": transcript, "translation": translation}
