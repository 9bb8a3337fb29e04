"""Stores a dataclass of arrays in one file, and memory-maps it without copying. docs/cache.md describes the format."""

import hashlib
import mmap
import os
import weakref
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from xxhash import xxh3_64

from matchlight.core.atomic import open_atomic
from matchlight.text.encoding import TOKEN_DTYPE

Stored = TypeVar("Stored")
_ALIGNMENT = 64


class _Mapping(mmap.mmap):
    """A memory map that keeps a file descriptor for `os.pread`."""

    descriptor: int


def write_arrays(directory: Path, value: Any) -> dict[str, Any]:
    """Write the dataclass `value` to a file that is named by its checksum, and return the entry for `read_arrays`."""
    layout, chunks, offset, checksum = {}, [], 0, xxh3_64()
    for name, array in _iter_arrays(value):
        layout[name] = ["token" if array.dtype == TOKEN_DTYPE else array.dtype.str, array.shape, offset]
        padding = bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT)
        chunks += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, memoryview(padding)]
        offset += array.nbytes + len(padding)
    for chunk in chunks:
        checksum.update(chunk)
    path = directory / checksum.hexdigest()
    # Windows cannot replace a mapped file, and a valid file of this name already has the same content.
    if not _has_valid_checksum(path):
        with open_atomic(path, durable=False) as file:
            file.writelines(chunks)
    return {"file": path.name, "layout": layout}


def read_arrays(directory: Path, entry: dict[str, Any], dataclass_type: type[Stored]) -> Stored:
    """Map the file of `entry` read-only as a `dataclass_type`. Raise `ValueError` if it is missing or corrupt."""
    path = directory / entry["file"]
    if not _has_valid_checksum(path):
        raise ValueError(f"{path} is missing or does not match its checksum")
    with path.open("rb") as file:
        mapping = _Mapping(file.fileno(), 0, access=mmap.ACCESS_READ)
        mapping.descriptor = os.dup(file.fileno())
    weakref.finalize(mapping, os.close, mapping.descriptor)
    arrays = {
        name: np.ndarray(shape, TOKEN_DTYPE if dtype == "token" else dtype, mapping, offset)
        for name, (dtype, shape, offset) in entry["layout"].items()
    }
    return _assemble_dataclass(dataclass_type, arrays)


def read_byte_range(array: np.ndarray, start: int, end: int) -> bytes:
    """Return `array[start:end]` of a byte array.

    A mapped array is read with `os.pread`, because a page fault would make far more of the file resident.
    """
    if isinstance(mapping := array.base, _Mapping) and hasattr(os, "pread"):
        offset = array.ctypes.data - np.frombuffer(mapping, np.uint8, 1).ctypes.data
        return os.pread(mapping.descriptor, end - start, offset + start)
    return array[start:end].tobytes()


def _has_valid_checksum(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_64).hexdigest() == path.name


def _iter_arrays(value: Any, name: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Yield each array of the nested dataclass `value`, with its dotted field path."""
    if not is_dataclass(value):
        yield name, value
        return
    for field in fields(value):
        yield from _iter_arrays(getattr(value, field.name), f"{name}.{field.name}")


def _assemble_dataclass(dataclass_type: Any, arrays: dict[str, np.ndarray], name: str = "") -> Any:
    if name in arrays:
        return arrays[name]
    return dataclass_type(
        *(_assemble_dataclass(field.type, arrays, f"{name}.{field.name}") for field in fields(dataclass_type))
    )
