"""Arrays in numpy's npz format, without pickles."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import RunFolderError
from xcsgp.rundir.atomic import atomic_path

MAX_UNPACKED_BYTES = 4 * 2**30


def save_arrays(
    path: Path, arrays: Mapping[str, NDArray[Any] | None], compress: bool = True
) -> None:
    """Do as `savez_compressed` does, atomically and at a level that is several times as fast.

    None is left out.
    """
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with (
        atomic_path(path) as partial,
        zipfile.ZipFile(partial, "w", method, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            if array is None:
                continue
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(
                    f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes"
                )
            if archive.testzip() is not None:
                raise ValueError("its checksum is wrong")
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise RunFolderError(f"cannot read {path}: {error}") from None
