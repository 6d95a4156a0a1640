"""The private names of Textual that shredtui/terminal/private.py relies on. The app's own tests, in a
pseudo-terminal, cover the rest: the parser, the driver, and the two settings."""

import re
from pathlib import Path

import pytest

import shredtui
from shredtui.terminal.private import DiscreetApp


async def test_a_crash_is_kept_and_prints_no_local_variable(capsys):
    class Crashing(DiscreetApp):
        def key_a(self):
            evidence = "the account " + "number"
            raise RuntimeError(len(evidence))

    app = Crashing()
    with pytest.raises(RuntimeError):
        async with app.run_test() as pilot:
            await pilot.press("a")
    assert isinstance(app.failure, RuntimeError) and "account number" not in "".join(capsys.readouterr())


def test_no_other_module_imports_a_private_name():
    private = re.compile(r"^\s*(from|import) (textual|rich)\S*(\._| import .*\b_)", re.MULTILINE)
    sources = Path(shredtui.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if private.search(path.read_text())] == ["private.py"]
