import samples
from engine.export.contact import fragment_sheets, outlined_scans
from engine.intake import read_scans
from engine.simulate import Shredding, shred_pages


def test_contact_sheets_show_every_scan_and_every_fragment(tmp_path):
    intake = read_scans(shred_pages([samples.PAGES["text"]], tmp_path, Shredding(1, 24, backdrop="orange")))
    scans = [
        sheet
        for source in sorted(intake.sources, key=lambda source: source.path)
        for _, _, sheet in outlined_scans(source, [f for f in intake.fragments if f.sha256 == source.sha256])
    ]
    assert len(scans) == 2
    for fragment in intake.fragments:
        x, y = fragment.outline[0].astype(int)
        assert tuple(scans[int(fragment.name[6]) - 1][y, x]) == (0, 60, 220)
    (sheet,) = fragment_sheets(intake.fragments)
    assert (sheet.max(2) < 40).sum() == sum((fragment.picture < 40).sum() for fragment in intake.fragments)
