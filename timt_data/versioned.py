"""Reading the JSON files that say which version of a format a folder is in."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from timt_data.errors import TimtError

Record = TypeVar("Record", bound=BaseModel)


def read_versioned(path: Path, record: type[Record], folder_is: str, file_is: str) -> Record:
    """`record` has the fields `format` and `format_version`, with this release's as defaults."""
    name, version = (record.model_fields[key].default for key in ("format", "format_version"))
    try:
        table = json.loads(path.read_bytes())
        if table["format"] == name and table["format_version"] > version:
            raise TimtError(f"{path.parent} was written by a later timt. Upgrade timt to use it.")
        return record.model_validate(table)
    except (FileNotFoundError, NotADirectoryError):
        raise TimtError(f"{path.parent} is not {folder_is}: it has no {path.name}.") from None
    except (ValueError, KeyError, TypeError):
        raise TimtError(f"{path} is damaged, or is not {file_is}.") from None
