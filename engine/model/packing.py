"""Arrays and fragments as bytes: the form in which a case stores them, and in which they go to workers."""

import io
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import zstandard

from engine.model.fragment import Fragment

ORIGIN = ("path", "sha256", "frame", "warning")
OPTIONAL_ARRAYS = ("bend", "rim", "ends", "keystone", "close_up")
LEVEL = 1  # of Zstandard: on scans, level 9 saves a further 6% and takes seven times as long

Item = TypeVar("Item")
_described = lru_cache(np.lib.format.dtype_to_descr)


class Packed(NamedTuple):
    """A fragment whose picture has not been decoded."""

    name: str
    blank: bool
    data: bytes


class OnDemand(Sequence[Item]):
    """A sequence whose items are fetched when they are asked for, and not kept."""

    def __init__(self, fetch: Callable[[int], Item], count: int) -> None:
        self._fetch, self._indices = fetch, range(count)

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[Item]:
        return map(self._fetch, self._indices)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(map(self._fetch, self._indices[index]))
        return self._fetch(self._indices[index])


def npy_files(data: bytes) -> list[np.ndarray]:
    """The arrays of some npy files that lie end to end. Raises `ValueError` if they are damaged."""
    stream, arrays = io.BytesIO(data), []
    while stream.tell() < len(data):
        arrays.append(np.lib.format.read_array(stream, allow_pickle=False))
    return arrays


def pack_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    """One Zstandard frame: a line of JSON with each array's name, type and shape, and then their bytes."""
    arrays = {name: np.asarray(array) for name, array in arrays.items()}
    header = [(name, _described(array.dtype), array.shape) for name, array in arrays.items()]
    line, packed = json.dumps(header).encode() + b"\n", io.BytesIO()
    size = len(line) + sum(array.nbytes for array in arrays.values())
    # Streamed, since a bag's codes are too large to be copied several times.
    compressor = zstandard.ZstdCompressor(LEVEL, write_checksum=True)
    with compressor.stream_writer(packed, size, closefd=False) as stream:
        stream.write(line)
        for array in arrays.values():
            stream.write(_as_bytes(array).data)
    return packed.getvalue()


def _as_bytes(array: np.ndarray) -> np.ndarray:
    """Floats go as all their first bytes, then all their second bytes, and so on, which compresses better."""
    octets = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return octets.reshape(-1, array.itemsize).T.ravel() if array.dtype.kind == "f" else octets


def unpack_arrays(data: bytes) -> dict[str, np.ndarray]:
    """Raises `ValueError` if the data is damaged. Format 2 wrote npy files, with the names in the first."""
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        names, *stored = npy_files(data)
        return dict(zip(names.astype(str).tolist(), stored, strict=True))
    try:
        with io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(data)) as content:
            header = json.loads(content.readline())
            arrays = {name: _next_array(content, description, shape) for name, description, shape in header}
            content.read()  # as far as the checksum
    except (zstandard.ZstdError, MemoryError) as error:
        raise ValueError(str(error)) from error
    return arrays


def _next_array(content: io.BufferedIOBase, description: Any, shape: list[int]) -> np.ndarray:
    dtype, count = np.lib.format.descr_to_dtype(description), math.prod(shape)
    octets: np.ndarray = np.empty(count * dtype.itemsize, np.uint8)
    if content.readinto(octets.data) < len(octets):
        raise ValueError("the data is cut short")
    if dtype.kind == "f":
        octets = octets.reshape(dtype.itemsize, count).T.copy()
    return np.frombuffer(octets, dtype).reshape(shape)


def json_array(document: object) -> np.ndarray:
    return np.frombuffer(json.dumps(document).encode(), np.uint8)


def pack(fragment: Fragment) -> Packed:
    arrays = {name: getattr(fragment, name) for name in ("outline", "picture", "to_picture")}
    arrays |= {name: getattr(fragment, name) for name in OPTIONAL_ARRAYS if len(getattr(fragment, name))}
    origin = json_array({name: getattr(fragment, name) for name in ORIGIN})
    data = pack_arrays(arrays | {"origin": origin, "mask": np.packbits(fragment.mask)})
    return Packed(fragment.name, fragment.blank, data)


def unpack(packed: Packed) -> Fragment:
    return fragment_of(packed.name, packed.blank, unpack_arrays(packed.data))


def fragment_of(name: str, blank: bool, arrays: dict[str, Any]) -> Fragment:
    """From its stored arrays. Format 1 wrote the origin as a list."""
    origin = json.loads(arrays.pop("origin").tobytes())
    origin = origin if isinstance(origin, dict) else dict(zip(ORIGIN, origin, strict=True))
    height, width = arrays["picture"].shape[:2]
    arrays["mask"] = np.unpackbits(arrays["mask"], count=height * width).reshape(height, width).view(bool)
    return Fragment(name=name, blank=blank, **dict(origin, **arrays))


class Unpacked(Sequence[Fragment]):
    """Fragments that are fetched by their `numbers` and unpacked whenever they are asked for."""

    def __init__(self, fetch: Callable[[list[int]], Sequence[Packed]], numbers: Sequence[int]) -> None:
        self._fetch, self._numbers = fetch, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [unpack(packed) for packed in self._fetch(list(self._numbers[index]))]
        return unpack(self._fetch([self._numbers[index]])[0])
