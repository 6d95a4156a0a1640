"""Small simulated piles of every kind of paper, each shredded and solved once per test process."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

import engine
import samples
from engine.simulate import Shredding, shred_pages
from shredtui.cli import main

os.environ["SHREDTUI_TESSERACT"] = "absent"  # only the tests of reading pay for it
os.environ.pop("SSH_AUTH_SOCK", None)  # no test may sign with, or wait on, the developer's own keys

SHARED = Path(__file__).parents[2] / "shared"

PILES = {
    "grid": (["text"], Shredding(4, 6), {}),
    "noisy": (["text"], Shredding(5, 8, noise=0.2), {}),
    "paper": (["text"], Shredding(4, 6), {"method": "paper"}),
    "two pages": (["text", "picture"], Shredding(4, 6), {}),
    "duplex": (["text", "form"], Shredding(3, 5, duplex=True), {"duplex": True}),
    "strips": (["text"], Shredding(1, 12, damage=1, bend=2, turn=True), {}),
    "staggered": (["text"], Shredding(4, 8, stagger=0.5, damage=0.5), {}),
    "torn": (["text"], Shredding(tear=8), {}),
}


@pytest.fixture(autouse=True)
def _own_umask():
    """`shred` sets the umask, and tests run commands in their own process."""
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture(scope="session")
def shared():
    """The outside test data, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def pile(tmp_path_factory):
    """`pile(name)` is a folder with input/, truth.json and solved.case. Do not write to it."""

    @cache
    def make(name):
        pages, shredding, options = PILES[name]
        folder = tmp_path_factory.mktemp(name)
        shred_pages([samples.PAGES[page] for page in pages], folder, shredding, 1)
        engine.solve(folder / "input", folder / "solved.case", **options).close()
        return folder

    return make


@pytest.fixture
def fresh_case(pile, tmp_path):
    """`fresh_case(name)` is the path of this test's own copy of a solved pile."""
    return lambda name="grid": Path(shutil.copy(pile(name) / "solved.case", tmp_path / f"{name}.case"))


@pytest.fixture
def run(capsys):
    """`run(*arguments)` is a command's exit status, output and messages."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def ssh_key(tmp_path):
    """`ssh_key(name)` is a throwaway key, which the file `signers` beside it gives to that operator."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("OpenSSH is absent")

    def make(name):
        key = tmp_path / f"key of {name}"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        with (tmp_path / "signers").open("a") as signers:
            signers.write(f'"{name}" {Path(f"{key}.pub").read_text()}')
        return key

    return make
