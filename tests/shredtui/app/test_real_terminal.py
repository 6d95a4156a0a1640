"""The installed app in a pseudo-terminal: what only the real driver can show."""

from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal
from engine.case import Case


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
