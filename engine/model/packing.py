"""Arrays and fragments as bytes: the form in which a case stores them, and in which they go to workers."""

import io
import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.model.fragment import Fragment

ORIGIN = ("path", "sha256", "frame", "warning")
OPTIONAL_ARRAYS = ("bend", "rim", "ends", "keystone")


class Packed(NamedTuple):
    """A fragment whose picture has not been decoded."""

    name: str
    blank: bool
    data: bytes


def npy_files(data: bytes) -> list[np.ndarray]:
    """The arrays of some npy files that lie end to end. Raises `ValueError` if they are damaged."""
    stream, arrays = io.BytesIO(data), []
    while stream.tell() < len(data):
        arrays.append(np.lib.format.read_array(stream, allow_pickle=False))
    return arrays


def pack_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    """As npy files, of which the first lists the names of the rest."""
    stream = io.BytesIO()
    for array in (np.array(list(arrays), bytes), *arrays.values()):
        np.lib.format.write_array(stream, np.asarray(array), allow_pickle=False)
    return stream.getvalue()


def unpack_arrays(data: bytes) -> dict[str, np.ndarray]:
    names, *arrays = npy_files(data)
    return dict(zip(names.astype(str).tolist(), arrays, strict=True))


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


def fragment_of(name: str, blank: bool, arrays: dict[str, np.ndarray]) -> Fragment:
    """From its stored arrays. Format 1 wrote the origin as a list."""
    origin = json.loads(arrays.pop("origin").tobytes())
    origin = origin if isinstance(origin, dict) else dict(zip(ORIGIN, origin, strict=True))
    height, width = arrays["picture"].shape[:2]
    arrays["mask"] = np.unpackbits(arrays["mask"], count=height * width).reshape(height, width).view(bool)
    return Fragment(name=name, blank=blank, **dict(origin, **arrays))
