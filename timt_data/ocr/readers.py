"""Which reader serves which language."""

from functools import cache

import icu

from timt_data.languages import language
from timt_data.ocr.rapid import RapidReader
from timt_data.ocr.reader import Reader
from timt_data.ocr.tesseract import TesseractReader

MOST_READERS = 8
"""Processes to read with by default, since each can take over a gigabyte."""
_RAPID_SCRIPTS = ("Latn", "Hans", "Hant", "Jpan", "")
_BEYOND_RAPID = ("vi",)
"""Written in one of those scripts, with letters that RapidOCR's model lacks."""


@cache
def rapid_reader() -> RapidReader:
    return RapidReader()


@cache
def tesseract_reader(lang: str) -> Reader:
    return TesseractReader(icu.Locale(language(lang).base).getISO3Language())


def reader_for(lang: str) -> Reader:
    """This process's reader for a language code, or a `TimtError` that says what to install."""
    known = language(lang)
    if known.script in _RAPID_SCRIPTS and known.base not in _BEYOND_RAPID:
        return rapid_reader()
    return tesseract_reader(lang)
