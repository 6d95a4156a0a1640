import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine.errors import InputError
from engine.intake import Held, limits, read_scans

WHITE = np.full((170, 72), 255, np.uint8)


def names(intake):
    return sorted(fragment.name for fragment in intake.fragments)


def test_clutter_is_counted(tiles, saved):
    folder = saved(tiles)
    for name in ("Thumbs.db", ".DS_Store", "._0.png", "notes.txt"):
        (folder / name).write_text("not a scan")
    intake = read_scans([folder])
    assert [skipped.category for skipped in intake.skipped] == ["clutter"] * 4
    assert len(intake.fragments) == 6


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("nowhere"), "No such file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (os.mkfifo, "not an ordinary file"),
        (lambda path: path.write_text("words"), "not an image"),
    ],
)
def test_what_only_has_a_scans_name_is_not_passed_over(make, cause, tiles, saved):
    folder = saved(tiles)
    make(folder / "odd.png")
    with pytest.raises(InputError, match=rf"odd\.png: .*{cause}"):
        read_scans([folder])


def test_a_picture_of_an_unsupported_format_is_not_clutter(tiles, saved):
    folder = saved(tiles)
    (folder / "phone.DNG").write_bytes(b"picture")
    with pytest.raises(InputError, match=r"phone\.DNG: .*not supported"):
        read_scans([folder])


def test_no_input_is_named(tmp_path):
    with pytest.raises(InputError, match="no readable images"):
        read_scans([tmp_path])
    with pytest.raises(InputError, match="absent: no such file"):
        read_scans([tmp_path / "absent"])


def test_nested_folders_are_read_once_despite_a_loop(tiles, saved):
    folder = saved({f"bag/{index % 2}/{name}": tile for index, (name, tile) in enumerate(tiles.items())})
    (folder / "bag/0/up").symlink_to(folder)
    assert names(read_scans([folder, folder / "bag"])) == list("012345")


def test_names_are_printable_and_valid(tiles, saved):
    odd = ["a [b] c", "碎片", os.fsdecode(b"caf\xe9"), "red\x1b[31m\nline", "x.y", "-"]
    intake = read_scans(
        [saved({f"{name}.png": tile for name, tile in zip(odd, tiles.values(), strict=True)})]
    )
    assert set(names(intake)) == {"a [b] c", "碎片", r"caf\xe9", r"red\x1b[31m\nline", "x.y", "-"}
    assert any(source.path.encode().endswith(rb"caf\xe9.png") for source in intake.sources)


def test_adding_namesakes_renames_nothing(tiles, saved):
    first, second, third = (saved({"0.png": tiles[f"{index}.png"]}) for index in range(3))
    before = read_scans([first, second])
    after = read_scans([third], held=Held.of(before.fragments, before.kinds, before.batches))
    assert (names(before), names(after)) == (["0", "0~2"], ["0~3"])


def test_names_and_order_of_files_do_not_change_the_order_of_fragments(tiles, saved):
    renamed = saved({f"{9 - index}.bmp": tile for index, tile in enumerate(tiles.values())})
    one, other = read_scans([saved(tiles)]), read_scans(sorted(renamed.iterdir()))
    assert [f.picture.tobytes() for f in one.fragments] == [f.picture.tobytes() for f in other.fragments]


def test_an_inked_copy_is_read_once_but_blank_pieces_all_stay(tiles, saved):
    folder = saved(tiles | {"copy.png": tiles["2.png"], "w1.png": WHITE, "w2.png": WHITE})
    intake = read_scans([folder, folder / "w1.png"])
    assert names(intake) == [*"012345", "w1", "w2"]
    assert [(s.reason, s.category) for s in intake.skipped] == [
        (f"the same file as {folder / name}", "duplicate") for name in ("2.png", "w1.png")
    ]


def test_files_already_in_the_case_are_not_doubled(tiles, saved, tmp_path):
    folder = saved(tiles | {"w1.png": WHITE, "w2.png": WHITE})
    case = read_scans([folder])
    held = Held.of(case.fragments, case.kinds, case.batches)
    again = read_scans([shutil.move(folder, tmp_path / "moved")], held=held)
    assert (len(again.sources), again.names) == (0, [])
    assert sum(skipped.reason.startswith("already in the case") for skipped in again.skipped) == 8


def test_duplex_pairs_the_faces_even_when_backs_are_alike(tiles, saved):
    fronts = {f"{name[0]}a.png": tile for name, tile in tiles.items()}
    intake = read_scans([saved(fronts | {f"{name[0]}B.png": WHITE for name in tiles})], duplex=True)
    pairs = {(f.name, intake.fragments[b].name) for f, b in zip(intake.fragments, intake.backs, strict=True)}
    assert pairs == {(f"{n}{this}", f"{n}{that}") for n in range(6) for this, that in ("aB", "Ba")}


@pytest.mark.parametrize(
    ("stray", "cause"), [("7a", "its other face, 7b, is missing"), ("7", "017a and 017b")]
)
def test_duplex_names_a_face_without_its_partner(stray, cause, tiles, saved):
    folder = saved(dict(zip(["1a.png", "1b.png", f"{stray}.png"], tiles.values(), strict=False)))
    with pytest.raises(InputError, match=rf"{stray}\.png: .*{cause}"):
        read_scans([folder], duplex=True)


def test_duplex_leaves_out_both_faces_of_a_damaged_piece(tiles, saved):
    folder = saved({f"{index // 2}{'ab'[index % 2]}.png": tile for index, tile in enumerate(tiles.values())})
    (folder / "1b.png").write_bytes(b"")
    intake = read_scans([folder], duplex=True, skip_unreadable=True)
    assert names(intake) == ["0a", "0b", "2a", "2b"]
    assert len(intake.skipped) == 2


def test_too_many_fragments_are_refused(tiles, saved, shredded, monkeypatch):
    inputs = saved(tiles), shredded(rows=1, columns=24, backdrop="orange")
    monkeypatch.setattr(limits, "MAX_FRAGMENTS", 5)
    for folder in inputs:
        with pytest.raises(InputError, match="over the limit of 5 fragments"):
            read_scans([folder])


def test_a_picture_is_known_by_its_content_whatever_its_ending(tiles, saved):
    folder = saved(tiles)
    (folder / "0.png").rename(folder / "0.001")
    (folder / "1.png").rename(folder / "1")
    Image.fromarray(tiles["2.png"]).save(folder / "odd.pcx")
    (folder / "BMW.txt").write_text("BMW, P1 and other notes " * 9)
    intake = read_scans([folder])
    assert names(intake) == list("012345")
    assert [(Path(s.path).name, s.category) for s in intake.skipped] == [
        ("BMW.txt", "clutter"),
        ("odd.pcx", "picture"),
    ]
