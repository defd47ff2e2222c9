"""Which reader serves which language."""

from functools import cache

import icu

from timt_data.languages import language
from timt_data.ocr.rapid import RapidReader
from timt_data.ocr.reader import Reader
from timt_data.ocr.tesseract import TesseractReader

MOST_READERS = 8
"""Processes to read with by default, since each can take most of a gigabyte."""
_RAPID_SCRIPTS = ("Latn", "Hans", "Hant", "Jpan", "")
_BEYOND_RAPID = ("vi",)
"""Written in one of those scripts, with letters that RapidOCR's model lacks."""
_TESSERACT_MODELS = {"Hans": "chi_sim", "Hant": "chi_tra"}
"""By script. The others have their language's code."""


@cache
def rapid_reader() -> RapidReader:
    return RapidReader()


@cache
def tesseract_reader(lang: str) -> Reader:
    known = language(lang)
    model = _TESSERACT_MODELS.get(known.script) or icu.Locale(known.base).getISO3Language()
    return TesseractReader(model)


def rapid_reads(lang: str) -> bool:
    known = language(lang)
    return known.script in _RAPID_SCRIPTS and known.base not in _BEYOND_RAPID


def reader_for(lang: str) -> Reader:
    """This process's reader for a language code, or a `TimtError` that says what to install."""
    return rapid_reader() if rapid_reads(lang) else tesseract_reader(lang)
