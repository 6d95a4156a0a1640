import re
from pathlib import Path

import engine

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


def test_the_manuals_example_runs(pile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scans").symlink_to(pile("grid") / "input")
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], {})
    assert '"accepted"' in Path("out/layout.json").read_text()
    assert engine.verify("letter.case")[:2] == (None, 2)


def test_every_public_name_exists_and_is_in_the_manual():
    for name in engine.__all__:
        assert getattr(engine, name)
        assert f"`{name}" in PAGE
