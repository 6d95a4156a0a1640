"""The installed app in a pseudo-terminal: what only the real driver can show."""

import os
import shlex
import shutil
import signal
import subprocess

import pytest

from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal
from engine.case import Case

LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"


def test_the_c_locale_gets_ascii_and_a_stray_byte_ends_nothing(fresh_case, tmp_path):
    case = fresh_case("noisy")
    with PseudoTerminal([SHREDTUI, "review", case], LANG="C", XDG_CONFIG_HOME=str(tmp_path)) as terminal:
        terminal.sees("Candidates")
        terminal.look()
        terminal.send(b"\xff\xe9a")
        terminal.sees("Saved as 1: accept")
        terminal.look()
        assert terminal.received.isascii() and b"\\u25" not in terminal.received
        assert b"\x1b[?1000h" not in terminal.received, "mouse reports were switched on"

        terminal.hang_up()  # this process has no controlling terminal, so no SIGHUP comes to end it
        terminal.process.wait(30)
    with Case.open(case) as reopened:
        assert len(reopened.log) == 1


def test_scans_are_solved_under_the_app_and_a_decision_sends_under_40_kb(pile, tmp_path):
    command = [SHREDTUI, "review", pile("noisy") / "input", "--case", tmp_path / "new.case"]
    with PseudoTerminal(command, COLORTERM="truecolor", XDG_CONFIG_HOME=str(tmp_path)) as terminal:
        terminal.sees("Candidates")
        assert b"Solving new.case" in terminal.received
        terminal.look()
        before = len(terminal.received)
        terminal.ask("x")
        terminal.look()
        assert len(terminal.received) - before < 40_000
        terminal.send("q")
        terminal.until(lambda: terminal.process.poll() == 0)


def test_a_failed_solve_leaves_one_line_and_status_2(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "broken.png").write_bytes(b"\x89PNG not really")
    with PseudoTerminal(
        [SHREDTUI, "review", tmp_path / "scans", "--case", tmp_path / "new.case"]
    ) as terminal:
        terminal.until(lambda: terminal.process.poll() == 2 and not terminal.listen(0))
        assert b"broken.png" in terminal.received and b"Traceback" not in terminal.received
    assert not (tmp_path / "new.case").exists()


def test_sigterm_and_ctrl_z_put_the_terminal_back(fresh_case, tmp_path):
    with PseudoTerminal([SHREDTUI, "review", fresh_case()], XDG_CONFIG_HOME=str(tmp_path)) as terminal:
        terminal.sees("Candidates")
        assert not terminal.echoes and b"\x1b[>" not in terminal.received, "kitty's keys were asked for"
        terminal.send("\x1a")
        terminal.until(lambda: LEAVE_ALTERNATE_SCREEN in terminal.received and terminal.echoes)
        os.waitpid(terminal.process.pid, os.WUNTRACED)
        before = terminal.received.count(b"Candidates")
        terminal.process.send_signal(signal.SIGCONT)
        terminal.until(lambda: terminal.received.count(b"Candidates") > before and not terminal.echoes)
        terminal.process.terminate()
        terminal.until(lambda: terminal.process.poll() == 143 and not terminal.listen(0))
        assert terminal.received.count(LEAVE_ALTERNATE_SCREEN) == 2 and terminal.echoes


def test_a_hang_up_leaves_nothing_of_the_demo(tmp_path):
    with PseudoTerminal([SHREDTUI, "demo"], TMPDIR=str(tmp_path), XDG_CONFIG_HOME=str(tmp_path)) as terminal:
        terminal.sees("Solving")
        assert list(tmp_path.glob("shredtui-demo-*"))
        terminal.hang_up()
        assert terminal.process.wait(30) == 129
    assert not list(tmp_path.glob("shredtui-demo-*"))


def test_true_pixels_are_a_choice_once_the_terminal_offers_them(fresh_case, tmp_path):
    with PseudoTerminal([SHREDTUI, "review", fresh_case()], XDG_CONFIG_HOME=str(tmp_path)) as terminal:
        terminal.sees("Candidates")
        terminal.send("\x1b[6;20;10t\x1b[?62;4c")
        terminal.look()
        assert b"\x1bP" not in terminal.received and b"38;5;" in terminal.received
        terminal.send("gggg")
        terminal.until(lambda: b'\x1bP0;1q"1;1;560;360' in terminal.received)


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is absent")
def test_inside_tmux_a_key_waits_for_the_operators_own_terminal(fresh_case, tmp_path):
    case = fresh_case("noisy")
    tmux = ["tmux", "-S", str(tmp_path / "tmux"), "-f", "/dev/null"]
    command = shlex.join([SHREDTUI, "review", str(case), "--glyphs", "ascii"])
    with PseudoTerminal([*tmux, "new", command], (80, 25), XDG_CONFIG_HOME=str(tmp_path)) as terminal:
        try:
            terminal.until(lambda: b"Candidates" in terminal.received)
            terminal.answering = lambda: b"Saved" not in terminal.received  # then the link stalls
            terminal.pause(1)
            terminal.look()
            terminal.send("x")
            terminal.sees("Saved")
            terminal.look()
            terminal.send("x")
            terminal.sees("before this was on your screen")
        finally:
            subprocess.run([*tmux, "kill-server"], check=False)
    with Case.open(case) as reopened:
        assert len(reopened.log) == 1
