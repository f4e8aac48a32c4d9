"""A file's bytes, and its text."""

import gzip
import zlib
from pathlib import Path

from xcsgp.errors import TableError

MAX_BYTES = 500_000_000
# Windows-1252 fits nearly any bytes, so it comes last.
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def file_type(path: Path) -> str:
    """Return the ending that tells a file's format, such as `.csv` for TABLE.CSV.GZ."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            chunks: list[bytes] = []
            while (chunk := file.read(MAX_BYTES // 100)) and len(chunks) < 100:
                chunks.append(chunk)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TableError(f"cannot read {path}: {cause}") from None
    if chunk:
        raise TableError(f"{path} holds more than the limit of {MAX_BYTES:,} bytes")
    return b"".join(chunks)


def read_text(path: Path) -> tuple[str, str]:
    """Return a file's text, and the name of its encoding."""
    from charset_normalizer import from_bytes

    # No text is too messy to be a table, hence the threshold.
    fits = from_bytes(
        read_bytes(path), cp_isolation=list(_ENCODINGS), threshold=100, preemptive_behaviour=False
    )
    texts = {encoding: fit for fit in fits for encoding in fit.could_be_from_charset}
    encoding = next((each for each in _ENCODINGS if each in texts), None)
    if encoding is None:
        raise TableError(f"{path} is not text in {', '.join(_ENCODINGS.values())}")
    text = str(texts[encoding])
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TableError(
            f"{path}, line {line} holds a NUL, so it is not plain text; save it as CSV UTF-8"
        )
    return text, _ENCODINGS[encoding]
