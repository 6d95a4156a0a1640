import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import samples
from engine.errors import InputError
from engine.intake import decode, raw, read_scans
from engine.model import Source
from tests.pictures import encoded


def pictures(folder, **options):
    return {f.name: f.picture for f in read_scans([folder], **options).fragments}


def turned_by_exif(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return {"exif": exif}


pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF data")

FORMS = {
    "bmp": (".bmp", lambda image: image, {}),
    "upper case": (".PNG", lambda image: image, {}),
    "webp": (".webp", lambda image: image, {"lossless": True}),
    "rgb": (".png", lambda image: image.convert("RGB"), {}),
    "palette": (".png", lambda image: image.convert("P"), {}),
    "opaque alpha": (".png", lambda image: image.convert("RGBA"), {}),
    "grey and opaque alpha": (".tif", lambda image: image.convert("LA"), {}),
    "cmyk": (".tiff", lambda image: image.convert("CMYK"), {"compression": "tiff_lzw"}),
    "16-bit png": (".png", lambda image: np.asarray(image).astype("<u2") * 257, {}),
    "16-bit big-endian": (".tif", lambda image: (np.asarray(image) * np.uint16(257)).astype(">u2"), {}),
    "float": (".tif", lambda image: np.asarray(image, np.float32) / 255, {}),
    "exif png": (".png", lambda image: image.rotate(90, expand=True), turned_by_exif(6)),
    "exif tiff": (".tif", lambda image: image.rotate(-90, expand=True), turned_by_exif(8)),
    "wrong dpi": (".png", lambda image: image, {"dpi": (1200, 1200)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_lossless_form_gives_the_clean_pictures(form, tiles, saved):
    ending, convert, settings = FORMS[form]
    files = {name[0] + ending: convert(Image.fromarray(tile)) for name, tile in tiles.items()}
    found = pictures(saved(files, **settings))
    assert list(found) == list(pictures(saved(tiles)))
    assert all(np.array_equal(found[name[0]], tile) for name, tile in tiles.items())


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg_is_read_upright(mode, tiles, saved):
    files = {f"{n[0]}.JPG": Image.fromarray(t).convert(mode).rotate(180) for n, t in tiles.items()}
    found = pictures(saved(files, quality=95, **turned_by_exif(3)))
    assert np.abs(found["2"].astype(int) - tiles["2.png"]).mean() < 2


def test_fax_tiff_gives_a_fragment_for_each_page(tiles, saved):
    first, *rest = (Image.fromarray(tile > 127) for tile in tiles.values())
    folder = saved({"fax.tif": first}, save_all=True, append_images=rest, compression="group4")
    fragments = {f.name: f for f in read_scans([folder]).fragments}
    assert sorted(fragments) == [f"fax-p{number}" for number in range(1, 7)]
    assert fragments["fax-p3"].frame == 2
    assert np.array_equal(fragments["fax-p3"].picture, (tiles["2.png"] > 127) * 255)


def test_a_scanners_pdf_of_sheets_is_split(shredded, saved):
    first, *rest = map(Image.open, sorted(shredded(rows=1, columns=24, backdrop="orange").iterdir()))
    intake = read_scans([saved({"bag.pdf": first}, save_all=True, append_images=rest, resolution=150)])
    assert (intake.kind, len(intake.fragments)) == ("strips", 24)
    assert "bag-p2-01" in {fragment.name for fragment in intake.fragments}


def test_a_huge_picture_is_copied_in_bands(tiles, saved, monkeypatch):
    monkeypatch.setattr(raw, "HUGE_PIXELS", 100)
    monkeypatch.setattr(raw, "BAND_ROWS", 50)
    assert np.array_equal(pictures(saved(tiles))["1"], tiles["1.png"])


@pytest.mark.parametrize(
    ("ending", "settings"),
    [
        ("png", {}),
        ("jpeg", {}),
        ("bmp", {}),
        ("webp", {}),
        ("pdf", {}),
        ("tiff", {}),
        ("tiff", {"compression": "tiff_lzw"}),
    ],
)
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_truncated_file_stops_the_run_by_name(ending, settings, kept, tiles, saved, capfd):
    folder = saved(tiles)
    data = encoded(Image.fromarray(tiles["1.png"]), ending, **settings)
    (folder / f"cut.{ending}").write_bytes(data[: int(kept * len(data))])
    with pytest.raises(InputError, match=rf"^[^\n]*cut\.{ending}: [^\n]*$"):
        read_scans([folder])
    intake = read_scans([folder], skip_unreadable=True)
    assert [(s.path, s.category) for s in intake.skipped] == [(str(folder / f"cut.{ending}"), "unreadable")]
    assert len(intake.fragments) == 6
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_tiff_that_lost_its_last_pages_is_not_taken_as_whole(compression, tiles, tmp_path):
    first, *rest = map(Image.fromarray, tiles.values())
    data = encoded(first, "TIFF", save_all=True, append_images=rest, compression=compression)
    for end in range(len(data) // 3, len(data) - 300, 1499):
        (tmp_path / "box.tif").write_bytes(data[:end])
        with pytest.raises(InputError, match=r"box\.tif"):
            read_scans([tmp_path])


def test_too_many_pixels_are_refused_from_the_header(tiles, tmp_path):
    data = bytearray(encoded(Image.fromarray(tiles["1.png"]), "PNG"))
    data[16:24] = struct.pack(">II", 20_000, 20_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "vast.png").write_bytes(data)
    with pytest.raises(InputError, match=r"vast\.png: 20000 x 20000 pixels is over the limit of 200"):
        read_scans([tmp_path])


def test_a_transparent_picture_is_named(saved):
    with pytest.raises(InputError, match=r"ghost\.png: the picture is wholly transparent"):
        read_scans([saved({"ghost.png": np.zeros((50, 50, 4), np.uint8)})])


def test_print_on_transparent_paper_is_a_whole_piece(tiles, saved):
    files = {
        name: np.dstack([tile * (tile < 255), (tile < 255) * np.uint8(255)]) for name, tile in tiles.items()
    }
    assert np.array_equal(pictures(saved(files))["3"], tiles["3.png"])


@pytest.mark.parametrize("kind", ["auto", "grid", "strips", "staggered", "torn"])
@pytest.mark.parametrize("channels", [(), (2,), (3,)])
def test_degenerate_pictures_give_fragments(kind, channels, saved):
    rng = np.random.default_rng(0)
    shapes = [(1, 1), (1, 4000), (4000, 1), (2, 2), (3, 40), (40, 40)]
    files = {f"{h}x{w}.png": rng.integers(128, 256, (h, w, *channels), np.uint8) for h, w in shapes}
    files["dark.png"] = np.pad(files["40x40.png"], [(9, 9), (9, 9)] + [(0, 0)] * len(channels))
    folder = saved(files)
    for inputs in [folder], *([path] for path in folder.iterdir()):
        assert all(fragment.mask.any() for fragment in read_scans(inputs, kind=kind).fragments)


def refused(data, name):
    with pytest.raises(decode.Unreadable, match=r"cannot be decoded|damaged"):
        list(decode.decode(Source(name, "", data)))


@pytest.mark.parametrize(
    ("sound", "odd"),
    [(b"\x00\x3f\x00", b"\x00\x00\x00"), (b"JFIF\0\1", b"JFIF\0\7"), (b"\xff\xc0", b"pad\xff\xc0")],
)
def test_an_odd_header_does_not_hide_that_half_a_jpeg_is_gone(sound, odd, page):
    data = encoded(Image.fromarray(page), "JPEG").replace(sound, odd, 1)
    assert odd in data and len(list(decode.decode(Source("whole.jpg", "", data)))) == 1
    refused(data[: len(data) // 2], "half.jpg")


def test_a_png_whose_tail_was_zeroed_is_damaged(page):
    data = encoded(Image.fromarray(page), "PNG", compress_level=0)
    refused(data[:-2000] + bytes(2000), "zeroed.png")


def test_heic_is_read_upright():
    """The fixture is the corner of the sample page below, saved on its side with the turn noted."""
    path = Path(__file__).parents[2] / "fixtures/turned.heic"
    (scan,) = decode.decode(Source(path.name, "", data := path.read_bytes()))
    corner = np.asarray(Image.open(samples.PAGES["text"]).convert("L").crop((60, 60, 188, 252)))
    assert np.abs(np.atleast_3d(scan.pixels)[..., 0].astype(int) - corner).mean() < 4
    refused(data[: len(data) // 2], "half.heic")


@pytest.mark.parametrize("form", ["PNG", "TIFF", "JPEG"])
def test_an_icc_profile_is_honoured_and_a_damaged_one_ignored(form):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"*XYZ").replace(b"bXYZ", b"rXYZ").replace(b"*XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    stored = Image.new("RGB", (16, 16), (200, 120, 40))
    for profile, colour in ((swapped, (40, 120, 200)), (srgb, (200, 120, 40)), (b"junk", (200, 120, 40))):
        (scan,) = decode.decode(Source("scan", "", encoded(stored, form, icc_profile=profile)))
        assert scan.pixels[8, 8].tolist() == pytest.approx(colour, abs=3)
