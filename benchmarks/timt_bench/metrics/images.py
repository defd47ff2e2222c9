"""SSIM, OCR-BLEU and Structure-BLEU of generated images, with their floors and ceilings."""

import json
import math
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any

import cv2
import numpy as np
from xxhash import xxh3_128

from timt_bench.metrics.counted import Counted, NotMeasurableError, Numbers
from timt_bench.metrics.text import as_counted, bleu_for, ratio, segment_counts
from timt_bench.references import References
from timt_data.arrays import Pixels, Points
from timt_data.effects.encode import decode
from timt_data.errors import TimtError
from timt_data.files import cache_folder, write_text
from timt_data.media import as_grey, as_rgb, read_image
from timt_data.ocr.reader import Found
from timt_data.ocr.readers import MOST_READERS, reader_for
from timt_data.progress import Progress
from timt_data.version import __version__
from timt_data.workers import Workers

_MIN_OVERLAP = 0.5
_BLEU_COUNTS = 10

_Sample = tuple[bytes, str, Sequence[str]]
"""The reference image, its text, and each system's image file."""


def pages(reference: bytes, paths: Sequence[str]) -> list[Pixels]:
    """In RGB and at the reference's size: a blank page, the reference, and each system's image."""
    wanted = as_rgb(decode(reference))
    generated = (at_size_of(image, wanted) for image in map(read_image, paths))
    return [np.full_like(wanted, 255), wanted, *generated]


def at_size_of(image: Pixels, wanted: Pixels) -> Pixels:
    """In RGB."""
    shrinks = math.prod(image.shape[:2]) > math.prod(wanted.shape[:2])
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return cv2.resize(as_rgb(image), wanted.shape[1::-1], interpolation=method)


def samples(references: References, systems: Sequence[Sequence[str]]) -> Iterator[_Sample]:
    images = (image["bytes"] for image in references.column("target_image"))
    return zip(images, references.targets[0], zip(*systems, strict=True), strict=True)


def require_reader(references: References) -> None:
    """Raise unless there is a reader that knows the characters of most references."""
    try:
        reader = reader_for(references.pair.sides[1])
    except TimtError as error:
        raise NotMeasurableError(str(error)) from None
    if _readable(references) < len(references.ids) / 2:
        raise NotMeasurableError(f"most references are outside the alphabet of {reader.name}")


def _readable(references: References) -> int:
    """How many references are within the reader's alphabet."""
    reader = reader_for(references.pair.sides[1])
    return sum(not reader.unknown(text) for text in references.targets[0])


def image_metrics(
    names: Collection[str],
    references: References,
    systems: Sequence[Sequence[str]],
    workers: int | None,
    progress: Progress,
) -> dict[str, list[Counted]]:
    """Each metric for each system. The images pass through the workers a few at a time."""
    code, reads = references.pair.sides[1], set(names) != {"ssim"}
    rows = []
    with Workers((tuple(names), code), workers, MOST_READERS if reads else 1 << 16) as pool:
        for row in pool.map(_measure, samples(references, systems)):
            rows.append(row)
            progress("Scoring images", len(rows), len(references.ids))
    results, judged = {}, _readable(references) if reads else 0
    for name in names:
        by_page = np.array([row[name] for row in rows]).swapaxes(0, 1)
        floor, ceiling, *own = (_counted(name, counts, code) for counts in by_page)
        results[name] = [
            each._replace(
                floor=floor.score(),
                ceiling=ceiling.score(),
                judged=None if name == "ssim" or judged == len(rows) else judged,
            )
            for each in own
        ]
    return results


def _counted(name: str, counts: Numbers, code: str) -> Counted:
    if name == "ssim":
        return Counted(counts, ratio, f"grey|gaussian:1.5|skimage:{version('scikit-image')}")
    bleu = _bleu(code)
    bleu.num_refs = 1
    boxes = f"|iou:{_MIN_OVERLAP}" * (name == "structure_bleu")
    return as_counted(
        bleu, counts, f"{bleu.get_signature()}|norm:nfkc|ocr:{reader_for(code).name}{boxes}"
    )


_bleu = cache(bleu_for)


def _measure(context: tuple[Sequence[str], str], sample: _Sample) -> dict[str, Any]:
    """Each metric's counts, for each of `pages`."""
    (names, code), (reference, text, paths) = context, sample
    images, counts = pages(reference, paths), {}
    if "ssim" in names:
        counts["ssim"] = np.array([(ssim(image, images[1]), 1) for image in images])
    if set(names) == {"ssim"}:
        return counts
    if reader_for(code).unknown(text):
        return dict.fromkeys(names, np.zeros((len(images), _BLEU_COUNTS))) | counts
    found = [_remembered(code, image) for image in images[:2]]
    found += map(reader_for(code).find, images[2:])
    readings = [" ".join(piece.text for piece in pieces) for pieces in found]
    counts["ocr_bleu"] = _bleu_counts(code, readings, [text] * len(found))
    wanted = [piece.text for piece in found[1]]
    counts["structure_bleu"] = np.array(
        [
            _bleu_counts(code, [_text_at(p.quad, own) for p in found[1]], wanted).sum(0)
            for own in found
        ]
    )
    return counts


def ssim(image: Pixels, reference: Pixels) -> float:
    """With the window and constants of Wang et al. (2004)."""
    from skimage.metrics import structural_similarity

    if image is reference:
        return 1.0
    greys = map(as_grey, (image, reference))
    options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return float(structural_similarity(*greys, data_range=255, **options))  # type: ignore[no-untyped-call]


def _remembered(code: str, image: Pixels) -> list[Found]:
    """Blank and reference pages are the same each time, so their readings are kept on disk."""
    reader = reader_for(code)
    key = xxh3_128(repr((reader.name, __version__, image.shape)).encode())
    key.update(image.tobytes())
    path = cache_folder() / "readings" / key.hexdigest()
    with suppress(OSError, ValueError):
        return [Found(np.array(q, np.float32), text) for q, text in json.loads(path.read_bytes())]
    found = reader.find(image)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, json.dumps([(quad.tolist(), text) for quad, text in found]))
    return found


def _bleu_counts(code: str, readings: Sequence[str], texts: Sequence[str]) -> Any:
    """After NFKC, since a reader can only guess at the width of punctuation."""
    if not texts:
        return np.zeros((1, _BLEU_COUNTS))
    folded = ([unicodedata.normalize("NFKC", t) for t in side] for side in (readings, texts))
    return segment_counts(_bleu(code), *folded)


def _text_at(quad: Points, found: Sequence[Found]) -> str:
    """Of the box that overlaps the quad most, if that is enough."""
    overlap, text = max(
        ((_overlap(quad, piece.quad), piece.text) for piece in found), default=(0, "")
    )
    return text if overlap > _MIN_OVERLAP else ""


def _overlap(first: Points, second: Points) -> float:
    shared = cv2.intersectConvexConvex(first, second)[0]
    return float(shared / max(1.0, cv2.contourArea(first) + cv2.contourArea(second) - shared))
