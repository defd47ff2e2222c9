"""A video with burnt-in subtitles, and its two subtitle files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rapidfuzz import fuzz

from timt_bench.importers.cues import Cue, PairedCue, paired, read_cues
from timt_data.arrays import Pixels
from timt_data.corpus.formats.plain import DEFAULT_ENCODING
from timt_data.dataset.imported import Labelled, write_imported
from timt_data.dataset.manifest import Manifest
from timt_data.errors import TimtError
from timt_data.files import StrPath
from timt_data.languages import language, parse_pair
from timt_data.media import as_png, video_frames
from timt_data.ocr.readers import reader_for
from timt_data.progress import Progress, no_progress

_PROBES, _ALIKE = 8, 70


def import_video(
    video: StrPath,
    source_subtitles: StrPath,
    target_subtitles: StrPath,
    pair: str,
    out: StrPath,
    *,
    band: tuple[float, float] | None = None,
    encoding: str | None = None,
    split: str = "test",
    progress: Progress = no_progress,
) -> Manifest:
    """One image for each source cue: the subtitle's band of the frame at the cue's middle.

    `band` is its top and bottom, as fractions of the height. Without it, OCR finds the band on a
    few frames, which also shows that the subtitles belong to the video.
    """
    languages, path = parse_pair(pair), Path(video).expanduser()
    if not languages.target:
        raise TimtError(f"Two subtitle files need two languages, not just {pair}.")
    if band and not 0 <= band[0] < band[1] <= 1:
        raise TimtError("--band takes TOP,BOTTOM as fractions of the height, like 0.8,1.")
    sources, targets = (
        read_cues(Path(file).expanduser(), encoding or DEFAULT_ENCODING)
        for file in (source_subtitles, target_subtitles)
    )
    cues = list(paired(sources, targets, "" if language(languages.target).unspaced else " "))
    cues.sort(key=lambda cue: cue.source.start + cue.source.end)
    return write_imported(_samples(path, cues, band, languages.source), pair, out, split, progress)


def _samples(
    path: Path, cues: Sequence[PairedCue], band: tuple[float, float] | None, code: str
) -> Iterator[Labelled]:
    sources = [cue.source for cue in cues]
    top, bottom = band or _find_band(path, sources, code)
    for (source, target, fault), frame in zip(cues, _frames(path, sources), strict=True):
        if fault or frame is None:
            yield Labelled(b"", source.text, target, fault or "no frame: the video has none then")
        else:
            first = min(int(top * len(frame)), len(frame) - 1)
            part = frame[first : max(first + 1, round(bottom * len(frame)))]
            yield Labelled(as_png(part), source.text, target)


def _frames(path: Path, cues: Sequence[Cue]) -> Iterator[Pixels | None]:
    """The first frame from each cue's middle on; None if the cue is over by then."""
    frames = video_frames(path)
    frame = next(frames, None)
    for start, end, _ in cues:
        while frame and frame[0] < (start + end) / 2:
            frame = next(frames, None)
        yield frame[1]() if frame and frame[0] < end else None


def _find_band(path: Path, cues: Sequence[Cue], code: str) -> tuple[float, float]:
    """One band for all frames, so that no sample is chosen by whether OCR can read it."""
    try:
        reader = reader_for(code)
    except TimtError as error:
        raise TimtError(f"{error}\nOr say where the subtitles are, like --band 0.8,1.") from None
    # The longest cues take the most lines.
    longest = sorted(cues, key=lambda cue: -len(cue.text))[: _PROBES // 2]
    probes = sorted({*longest, *cues[:: -(-2 * len(cues) // _PROBES)]}, key=cues.index)
    spans, seen, tried = [], 0, 0
    for cue, frame in zip(probes, _frames(path, probes), strict=True):
        if frame is not None:
            own = [piece for piece in reader.find(frame) if _is_part_of(piece.text, cue.text)]
            spans += [
                (p.quad[:, 1].min() / len(frame), p.quad[:, 1].max() / len(frame)) for p in own
            ]
            seen, tried = seen + bool(own), tried + 1
    if seen <= tried / 2:
        raise TimtError(
            f"OCR finds the source subtitles on {seen} of {tried} frames of {path}. Check their "
            "language and timing; or say where they are, like --band 0.8,1."
        )
    pad = 0.15 * min(bottom - top for top, bottom in spans)
    return max(0.0, min(spans)[0] - pad), min(1.0, max(bottom for _, bottom in spans) + pad)


def _is_part_of(reading: str, text: str) -> bool:
    reading, text = ("".join(each.casefold().split()) for each in (reading, text))
    return len(reading) >= min(3, len(text)) and fuzz.partial_ratio(reading, text) >= _ALIKE
