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
    content = b""
    try:
        size = path.stat().st_size
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as file:
                size = file.seek(MAX_BYTES + 1)
        if size <= MAX_BYTES:
            content = path.read_bytes()
            content = gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TableError(f"cannot read {path}: {cause}") from None
    if size > MAX_BYTES:
        raise TableError(f"{path} holds more than the limit of {MAX_BYTES:,} bytes")
    return content


def read_text(path: Path) -> str:
    return read_utf8(path)[0].decode()


def read_utf8(path: Path) -> tuple[bytes, str]:
    """Return a file's text in UTF-8, and the name of the encoding that it had."""
    from charset_normalizer import from_bytes

    # No text is too messy to be a table, hence the threshold.
    fits = from_bytes(
        read_bytes(path), cp_isolation=list(_ENCODINGS), threshold=100, preemptive_behaviour=False
    )
    texts = {encoding: fit for fit in fits for encoding in fit.could_be_from_charset}
    encoding = next((each for each in _ENCODINGS if each in texts), None)
    if encoding is None:
        raise TableError(f"{path} is not text in {', '.join(_ENCODINGS.values())}")
    fit = texts[encoding]
    content = fit.raw if encoding == "utf_8" and not fit.bom else str(fit).encode()
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise TableError(
            f"{path}, line {line} holds a NUL, so it is not plain text; save it as CSV UTF-8"
        )
    return bytes(content), _ENCODINGS[encoding]
