"""Arrays as bytes."""

import numpy as np
import pytest

from engine.model import JOINS
from engine.model.packing import pack_arrays, unpack_arrays

RNG = np.random.default_rng(0)
ARRAYS = {
    "codes": RNG.integers(-128, 128, (20_000, 16)).astype(np.int8),
    "across": RNG.random((5, 7)).astype(np.float32).T,
    "one": np.array(2.5),
    "none": np.zeros((0, 3)),
    "joins": np.ones(3, JOINS),
    "names": np.array(["a", "bc"]),
}


def test_arrays_come_back_as_they_were_and_can_be_changed():
    unpacked = unpack_arrays(pack_arrays(ARRAYS))
    assert list(unpacked) == list(ARRAYS)
    for name, array in unpacked.items():
        assert array.flags.writeable
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)


@pytest.mark.parametrize("spoil", [lambda data: data[:-100], lambda data: data[:-50] + b"?" + data[-49:]])
def test_damage_is_noticed(spoil):
    with pytest.raises(ValueError, match=r"cut short|checksum|orrupt"):
        unpack_arrays(spoil(pack_arrays(ARRAYS)))
