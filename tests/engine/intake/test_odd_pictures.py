"""Picture files that are unusual or damaged: each gives the clean pixels, or names the cause."""

import struct
from io import BytesIO

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from engine.errors import InputError
from engine.intake import read_scans
from engine.intake.decode import Unreadable
from tests.pictures import encoded, scans


@pytest.fixture(scope="module")
def clean(page):
    return page[200:540, 100:280].copy()


def tiff(*pages, order="<"):
    """Each page is its samples' bytes, its shape, and tags that differ from 8-bit grey."""
    data = (b"II*\0" if order == "<" else b"MM\0*") + struct.pack(f"{order}I", 8)
    for number, (samples, (height, width), given) in enumerate(pages, 1):
        tags = {256: width, 257: height, 258: 8, 262: 1, 273: 0, 278: height, 279: len(samples)} | given
        tags[273] = len(data) + 6 + 12 * len(tags)
        data += struct.pack(f"{order}H", len(tags))
        data += b"".join(struct.pack(f"{order}HHII", tag, 4, 1, tags[tag]) for tag in sorted(tags))
        data += struct.pack(f"{order}I", 0 if number == len(pages) else tags[273] + len(samples)) + samples
    return data


def twelve_bits(grey):
    bits = np.unpackbits(np.rint(grey / 255 * 4095).astype(">u2")[..., None].view(np.uint8), axis=2)
    return np.packbits(bits[..., 4:])


DEEP = {
    "white is zero": (lambda g: ~g * np.uint16(257), {258: 16, 262: 0}),
    "12 bits packed": (twelve_bits, {258: 12}),
    "12 bits in 16": (lambda g: np.rint(g / 255 * 4095).astype(np.uint16), {258: 16}),
    "signed 16": (lambda g: np.rint(g / 255 * 32767).astype(np.int16), {258: 16, 339: 2}),
    "32 bits": (lambda g: g * np.uint32(0x01010101), {258: 32}),
    "8 bits in 32": (lambda g: g.astype(np.int32), {258: 32, 339: 2}),
    "float to 65535": (lambda g: g * np.float32(257), {258: 32, 339: 3}),
    "float, sharpened": (lambda g: np.where(g == 255, 1.04, g / 255).astype(np.float32), {258: 32, 339: 3}),
    "half float": (lambda g: (g / 255).astype(np.float16), {258: 16, 339: 3}),
    "double": (lambda g: g / 255, {258: 64, 339: 3}),
    "float colour": (lambda g: np.dstack([g, g, g]) / np.float32(255), {258: 32, 262: 2, 277: 3, 339: 3}),
    "EXIF that leads nowhere": (lambda g: g, {34665: 2**31, 34853: 3, 40965: 5}),
}


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("form", DEEP)
def test_every_kind_of_sample_gives_the_clean_pixels(form, order, clean):
    convert, tags = DEEP[form]
    samples = convert(clean)
    data = tiff((samples.astype(samples.dtype.newbyteorder(order)).tobytes(), clean.shape, tags), order=order)
    assert np.array_equal(scans(data)[0].pixels, clean)


def test_deep_colour_keeps_its_channels_apart(clean):
    colour = np.dstack([clean, clean // 2, ~clean])
    data = tiff(((colour * np.uint16(257)).tobytes(), clean.shape, {258: 16, 262: 2, 277: 3}))
    assert np.array_equal(scans(data)[0].pixels, colour)


COLOURED = {
    "deep planes": lambda c: (np.moveaxis(c, 2, 0) * np.uint16(257), {"planarconfig": "separate"}),
    "tiles of big-endian BigTIFF": lambda c: (c, {"tile": (64, 64), "bigtiff": True, "byteorder": ">"}),
    "a spare channel": lambda c: (np.dstack([c, 0 * c[..., 0]]), {"extrasamples": ["unspecified"]}),
    "inks": lambda c: (np.dstack([~c, 0 * c[..., 0]]), {"photometric": "separated"}),
}


@pytest.mark.parametrize("form", COLOURED)
def test_every_layout_of_colour_gives_the_clean_pixels(form, clean):
    samples, settings = COLOURED[form](colour := np.dstack([clean, clean // 2, ~clean]))
    tifffile.imwrite(buffer := BytesIO(), samples, **{"photometric": "rgb"} | settings)
    (scan,) = scans(buffer.getvalue())
    assert np.array_equal(scan.pixels, colour) and scan.opaque is None


def test_a_tiffs_palette_is_looked_up(clean):
    image = Image.fromarray(np.dstack([clean, clean // 2, ~clean])).quantize(16)
    assert np.array_equal(scans(encoded(image, "TIFF"))[0].pixels, image.convert("RGB"))


@pytest.mark.parametrize("count", [1, 120])
def test_a_chain_of_pages_that_leads_back_is_read_once(count, clean):
    data = tiff(*[(clean[:4, :4].tobytes(), (4, 4), {})] * count)
    assert len(scans(data[:-20] + struct.pack("<I", 8) + data[-16:])) == count


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("form", ["TIFF", "PNG"])
def test_every_orientation_is_applied(form, orientation, clean):
    (exif := Image.Exif())[0x0112] = orientation
    shown = ImageOps.exif_transpose(Image.open(BytesIO(encoded(clean, "PNG", exif=exif))))
    assert np.array_equal(scans(encoded(clean, form, exif=exif))[0].pixels, shown)


def test_a_lossless_jpeg_is_read_and_checked(clean):
    data = bytes(imagecodecs.jpeg8_encode(clean, lossless=True))
    assert np.array_equal(scans(data)[0].pixels, clean)
    with pytest.raises(Unreadable, match="cannot be decoded"):
        scans(data[: len(data) // 2])


def test_a_kind_of_tiff_that_cannot_be_read_is_named(clean, capfd):
    with pytest.raises(Unreadable, match="its kind of TIFF is not supported"):
        scans(tiff((clean.tobytes(), clean.shape, {259: 12345})))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("form", ["TIFF", "PNG"])
@pytest.mark.parametrize("turned", [False, True])
def test_unequal_resolutions_give_square_pixels(form, turned, clean):
    exif = Image.Exif()
    exif[0x0112] = 6 if turned else 1
    (scan,) = scans(encoded(clean.repeat(2, axis=0), form, dpi=(150, 300), exif=exif))
    assert np.array_equal(scan.pixels, np.rot90(clean, -turned))
    assert scan.dpi == 150


def test_a_coarse_fax_loses_no_column(clean):
    (scan,) = scans(encoded(clean > 127, "TIFF", dpi=(196, 98), compression="group4"))
    assert np.array_equal(scan.pixels, (clean > 127).repeat(2, axis=0) * 255)


@pytest.mark.parametrize("mark", [{254: 1}, {255: 2}, {}])
@pytest.mark.parametrize("step", [1, -1])
def test_a_thumbnail_is_not_a_page(mark, step, clean):
    small = cv2.resize(clean, (45, 85), interpolation=cv2.INTER_AREA)
    pages = [(clean.tobytes(), clean.shape, {}), (small.tobytes(), small.shape, mark)]
    assert [scan.pixels.shape for scan in scans(tiff(*pages[::step]))] == [clean.shape]


def test_a_small_piece_of_the_same_proportions_is_a_page(clean):
    pages = [(pixels.tobytes(), pixels.shape, {}) for pixels in (clean, clean[100:185, 50:95])]
    assert len(scans(tiff(*pages))) == 2


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_bad_exif_does_not_condemn_good_pixels(form, clean):
    good = scans(encoded(clean, form))[0].pixels
    assert np.array_equal(scans(encoded(clean, form, exif=b"Exif\0\0no directory"))[0].pixels, good)
    orientation, mistyped = (
        struct.pack(">HHIHH", 0x112, 3, 1, 3, 0),
        struct.pack(">HHI4s", 0x11A, 2, 4, b"abc"),
    )
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x02" + orientation + mistyped + bytes(4)
    assert np.array_equal(scans(encoded(clean, form, exif=exif))[0].pixels, good[::-1, ::-1])


@pytest.mark.parametrize("form", ["AVIF", "JPEG"])
def test_data_lost_from_the_middle_is_named(form, clean):
    data = encoded(clean, form)
    start = data.find(b"mdat") + 4
    lost = data[:1500] + data[-500:] if form == "JPEG" else data[:start] + bytes(40) + data[start + 40 :]
    with pytest.raises(Unreadable, match="cannot be decoded"):
        scans(lost)


def test_an_archive_is_named(tiles, saved):
    folder = saved(tiles)
    (folder / "more.ZIP").write_bytes(b"PK")
    assert [file.category for file in read_scans([folder]).skipped] == ["archive"]
    with pytest.raises(InputError, match=r"more\.ZIP: an archive.*unpack it"):
        read_scans([folder / "more.ZIP"])
