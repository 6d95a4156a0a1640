"""The installed app through a real OpenSSH server, on loopback and with throwaway keys."""

import getpass
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import engine
from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal
from engine.case import Case, verify

SSHD = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin")
pytestmark = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="OpenSSH is absent")

CONFIG = """
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
AuthenticationMethods publickey
PermitRootLogin prohibit-password
AllowTcpForwarding no
AllowStreamLocalForwarding no
StrictModes no
UsePAM no
PidFile none
"""
READER = """#!{python} -S
import os, time
os.chdir({folder!r})
open("reading", "w").close()
for _ in range(1200):
    if not os.path.exists("go"):
        time.sleep(0.05)
print("Languages:\\neng")
"""


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.fixture
def ssh(tmp_path):
    """The client's command line for a server of this test's own."""
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "sshd_config").write_text(CONFIG.format(port=port, folder=tmp_path))
    (tmp_path / "known_hosts").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # the service would make it, but is not running
    log = tmp_path / "sshd.log"
    log.touch()
    server = subprocess.Popen([SSHD, "-D", "-f", tmp_path / "sshd_config", "-E", log])
    try:
        assert eventually(lambda: "listening" in log.read_text()), log.read_text()
        options = f"UserKnownHostsFile={tmp_path}/known_hosts", "IdentitiesOnly=yes", "BatchMode=yes"
        client = ["ssh", "-tt", "-F", "none", "-i", tmp_path / "user", "-p", port]
        yield [*client, *(f"-o{option}" for option in options), f"{getpass.getuser()}@127.0.0.1"]
    finally:
        server.terminate()
        server.wait()


def review(case, *options, verb="review"):
    """The remote command, which runs this checkout."""
    settings = [
        "LANG=C.UTF-8",
        f"XDG_CONFIG_HOME={case.parent}",
        f"PYTHONPATH={Path(engine.__file__).parents[1]}",
    ]
    return shlex.join(["env", *settings, SHREDTUI, verb, str(case), *options])


def processes_on(case):
    found = []
    for command_line in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if os.fsencode(case) in command_line.read_bytes():
                found.append(command_line.parent.name)
    return found


def test_decisions_outlive_a_cut_connection_and_no_process_does(ssh, fresh_case):
    case = fresh_case("noisy")
    command = review(case)
    with Case.open(case) as solved:
        first = solved.words(solved.questions(1)[0].join)
    shown = []
    with PseudoTerminal([*ssh, command]) as terminal:
        terminal.sees("q quit")
        terminal.look()
        terminal.sees(f"Does {first.b} go")
        assert first.a in terminal.lines[1] and processes_on(case)
        for number, key in enumerate("xaa", 1):
            terminal.look()
            terminal.send(key)
            terminal.sees(f"Saved as {number}: ")
            shown.append(" ".join(terminal.lines))
        terminal.process.kill()
    assert eventually(lambda: not processes_on(case))

    with Case.open(case) as reopened:
        log = [entry.summary for entry in reopened.log]
    assert [summary.split()[0] for summary in log] == ["reject", "accept", "accept"]
    assert all(summary in screen for summary, screen in zip(log, shown, strict=True))
    assert not verify(case).altered

    with PseudoTerminal([*ssh, command]) as terminal:
        terminal.sees("2 accepted, 1 rejected")
        terminal.send("h")
        for summary in log:
            terminal.sees(summary)
        terminal.send("q")
        terminal.until(lambda: terminal.process.poll() == 0)
    assert eventually(lambda: not processes_on(case))


@pytest.fixture
def agent(ssh_key, tmp_path_factory):
    """The socket of an agent of this test's own, which holds the only copy of the key of `remote desk`."""
    key, path = ssh_key("remote desk"), tmp_path_factory.mktemp("agent") / "socket"
    process = subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.DEVNULL)
    try:
        assert eventually(path.exists)
        subprocess.run(["ssh-add", "-q", key], env=os.environ | {"SSH_AUTH_SOCK": str(path)}, check=True)
        key.unlink()
        yield path
    finally:
        process.terminate()
        process.wait()


def test_on_leaving_the_app_offers_to_sign_through_a_forwarded_agent(ssh, agent, fresh_case, tmp_path):
    case = fresh_case()
    command = review(case, "--operator", "remote desk")
    with PseudoTerminal(["env", f"SSH_AUTH_SOCK={agent}", *ssh[:-1], "-A", ssh[-1], command]) as terminal:
        terminal.sees("q quit")
        terminal.look()
        terminal.send("x")
        terminal.sees("Saved as 1: ")
        terminal.send("q")
        terminal.sees("Sign the log now as remote desk")
        terminal.send("y\r")
        terminal.until(lambda: terminal.process.poll() == 0)
    verdict = verify(case, signers=tmp_path / "signers")
    assert verdict.altered is None and [each[:3] for each in verdict.signatures] == [(2, "remote desk", 1)]


@pytest.mark.parametrize("through", ["app", "command"])
def test_long_work_carries_on_when_the_connection_is_cut(through, ssh, fresh_case, run, tmp_path):
    """The export waits for a stand-in for Tesseract, which ends only once the line is dead."""
    case, out, reader = fresh_case(), tmp_path / "exported", tmp_path / "reader"
    reader.write_text(READER.format(python=sys.executable, folder=str(tmp_path)))
    reader.chmod(0o700)
    verb = "review" if through == "app" else "export"
    command = f"SHREDTUI_TESSERACT={reader} {review(case, '--out', str(out), verb=verb)}"
    with PseudoTerminal([*ssh, f"echo $PPID >{tmp_path}/server; {command}; true"]) as terminal:
        if through == "app":
            terminal.sees("q quit")
            terminal.send("e")
        terminal.until((tmp_path / "reading").exists)
    assert eventually(lambda: not Path("/proc", (tmp_path / "server").read_text().strip()).exists())
    assert [(w["kind"], w["running"]) for w in json.loads(run("status", case, "--json")[1])["work"]] == [
        ("export", True)
    ]
    (tmp_path / "go").touch()
    assert eventually(lambda: not processes_on(case))
    assert run("verify", out, "--case", case)[0] == 0
    assert [entry["action"] for entry in json.loads(run("log", case, "--json")[1])] == ["read", "export"]
    assert "export by" not in run("status", case)[1]
