"""A real scheduler and real workers, each a process of its own that listens on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest

import engine
from benchmarks.loopback import Loopback
from engine import work
from engine.errors import InputError, WorkerError
from engine.export import layout_document
from engine.parts import tasks
from engine.work import in_tasks, on_scheduler
from engine.workers.privacy import exposure
from shredtui.cli import main

dask = pytest.importorskip("dask", reason="Dask is absent: it comes with the cluster extra")
cluster = pytest.importorskip("engine.workers.cluster", reason="Dask's distributed is absent")

CHECKOUT = Path(engine.__file__).parents[1]


@pytest.fixture(scope="module")
def loopback(tmp_path_factory):
    with Loopback(tmp_path_factory.mktemp("dask"), settings={"PYTHONPATH": str(CHECKOUT)}) as started:
        yield started


@pytest.fixture
def workers(loopback):
    """`workers(count)` starts some for this test alone."""
    started = []

    def start(count, **settings):
        started.extend(loopback.workers(count, **settings))
        return started[-count:]

    yield start
    for worker in started:
        worker.kill()
        worker.wait()


def complaint(capsys, *arguments):
    """The exit status of a command that fails, and its one line."""
    status = main(list(map(str, arguments)))
    (line,) = capsys.readouterr().err.splitlines()
    return status, line


def test_shreds_come_out_the_same_on_a_cluster(loopback, workers, pile, tmp_path):
    workers(1)
    inputs = pile("staggered") / "input"
    with (
        engine.solve(inputs, tmp_path / "remote.case", scheduler=loopback.address) as remote,
        engine.Case.open(pile("staggered") / "solved.case", read_only=True) as local,
    ):
        assert local.settings.kind == "staggered" and local.status().joins > 20
        assert layout_document(remote) == layout_document(local)


def test_a_cluster_that_loses_a_worker_gives_the_joins_of_a_local_run(
    loopback, workers, pile, tmp_path, capsys, monkeypatch
):
    def die_once_while_scoring(mark):
        """Run on each worker. Whichever is first to score a part is killed with that task in hand."""
        score = tasks.Scoring.__call__

        def fatal(task):
            with suppress(FileExistsError):
                mark.mkdir()
                os.kill(os.getpid(), signal.SIGKILL)
            return score(task)

        tasks.Scoring.__call__ = fatal

    both, inputs, case = workers(2), pile("two pages") / "input", tmp_path / "remote.case"
    monkeypatch.setattr("engine.grid.sketches.PART", 30)  # so that there are several parts
    with on_scheduler(loopback.address):
        work.current_cluster()._client.run(die_once_while_scoring, tmp_path / "died")
    assert main(["solve", str(inputs), "--case", str(case), "--scheduler", loopback.address]) == 0
    assert sorted(worker.poll() or 0 for worker in both) == [-signal.SIGKILL, 0]
    assert "Traceback" not in capsys.readouterr().err
    with engine.Case.open(case) as remote, engine.solve(inputs, tmp_path / "local.case") as local:
        assert len(remote.recorder.working.batch(0).division.parts) > 1
        assert layout_document(remote) == layout_document(local)
        assert local.status().joins > 60

    status, line = complaint(capsys, "search", case, "word", "--scheduler", loopback.address)
    assert status == 1 and line.startswith("shredtui: worker tcp://127.0.0.1:") and "Tesseract" in line

    monkeypatch.setattr(cluster, "NEXT_WORKER_SECONDS", 0)
    with on_scheduler(loopback.address), pytest.raises(WorkerError, match="the last worker has gone"):
        list(in_tasks(os._exit, [1], 1))


def test_a_scheduler_without_workers_or_with_another_release_is_refused(
    loopback, workers, fresh_case, tmp_path, capsys, monkeypatch
):
    command = "reassemble", fresh_case(), "--scheduler", loopback.address
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "FIRST_WORKER_SECONDS", 0)
        assert complaint(capsys, *command) == (
            2,
            f"shredtui: {loopback.address}: the scheduler has no workers; "
            f"start one with: dask worker {loopback.address}",
        )
    other = shutil.copytree(CHECKOUT / "engine", tmp_path / "other/engine")
    (other / "version.py").write_text('VERSION = "0.0.1"\n')
    workers(1, PYTHONPATH=str(other.parent))
    status, line = complaint(capsys, *command)
    assert status == 2 and "has shredtui 0.0.1" in line and f"install {engine.__version__}" in line


@pytest.mark.parametrize("listening", [False, True])
def test_a_port_with_no_scheduler_gets_one_line(listening, pile, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        inputs, case = pile("grid") / "input", tmp_path / "new.case"
        status, line = complaint(capsys, "solve", inputs, "--case", case, "--scheduler", address)
    assert status == 2 and line.startswith(f"shredtui: {address}: cannot connect: ")
    assert not list(tmp_path.iterdir())


def test_a_malformed_address_and_a_missing_dask_are_named(monkeypatch):
    with pytest.raises(InputError, match="write it like tls://HOST:8786"), on_scheduler("no address"):
        pass
    monkeypatch.setattr(work, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'), on_scheduler("no address"):
        pass


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl, which makes the throwaway key, is absent")
def test_tls_takes_its_certificates_from_dasks_settings(tmp_path):
    key, cert = str(tmp_path / "key.pem"), str(tmp_path / "cert.pem")
    request = "openssl req -x509 -newkey ed25519 -nodes -days 1 -subj /CN=test"
    subprocess.run([*request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    tls = {"ca_file": cert}
    for role in "scheduler", "worker", "client":
        tls |= {f"{role}__cert": cert, f"{role}__key": key}
    settings = {f"DASK_DISTRIBUTED__COMM__TLS__{name.upper()}": path for name, path in tls.items()}
    with Loopback(tmp_path, "tls", settings | {"PYTHONPATH": str(CHECKOUT)}) as secured:
        (worker,) = secured.workers(1)
        with pytest.raises(InputError, match="TLS needs"), on_scheduler(secured.address):
            pass
        own = {f"distributed.comm.tls.{name.replace('__', '.')}": path for name, path in tls.items()}
        with dask.config.set(own), on_scheduler(secured.address):
            assert list(in_tasks(abs, [-1, 2], 2)) == [1, 2]
            assert work.current_cluster().costs[""].tasks == 2 and worker.poll() is None


@pytest.mark.parametrize(
    ("address", "private"),
    [
        *(
            (own, True)
            for own in ("tcp://127.0.0.1:1", "tcp://[::1]:1", "tcp://localhost:1", "tls://192.0.2.7:1")
        ),
        *(
            (other, False)
            for other in ("tcp://192.0.2.7:1", "tcp://0.0.0.0:1", "tcp://127.0.0.1.invalid:1", "")
        ),
    ],
)
def test_only_tls_and_loopback_are_private(address, private):
    assert (exposure(address) is None) == (exposure("tls://192.0.2.1:1", address) is None) == private


def test_an_exposed_scheduler_is_refused_by_its_address_alone(monkeypatch):
    monkeypatch.setattr(cluster, "_greet", lambda _: pytest.fail("connected"))
    monkeypatch.setattr(cluster.distributed, "Client", lambda *_, **__: pytest.fail("connected"))
    with (
        pytest.raises(InputError, match="unencrypted; start the cluster with --protocol tls"),
        on_scheduler("tcp://192.0.2.7:8786"),
    ):
        pass


@pytest.mark.parametrize("exposed", ["scheduler", "worker"])
def test_a_scheduler_on_loopback_that_tells_of_an_exposed_address_is_refused(exposed):
    addresses = {
        "scheduler": "tcp://127.0.0.1:1",
        "worker": "tcp://127.0.0.1:2",
        exposed: "tcp://192.0.2.7:1",
    }
    client = Mock()
    client.sync.return_value = {"address": addresses["scheduler"], "workers": {addresses["worker"]: {}}}
    with pytest.raises(InputError, match=f"the {exposed} at tcp://192.0.2.7:1 uses neither TLS nor loopback"):
        cluster.Cluster(client, "tcp://127.0.0.1:1").check_workers()


def test_a_worker_that_has_paused_is_named(loopback, workers, monkeypatch):
    monkeypatch.setattr(cluster, "PAUSE_SECONDS", 0.5)
    workers(1, DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE="0.00001")
    with (
        pytest.raises(WorkerError, match=r"worker tcp://127\S+ has paused, most likely for lack of memory"),
        on_scheduler(loopback.address),
    ):
        list(in_tasks(time.sleep, [0.1] * 100, 100))


@pytest.mark.parametrize(("documented", "status"), [(True, 404), (False, 200)])
async def test_the_documented_settings_take_away_dasks_web_pages(documented, status):
    import yaml
    from tornado.httpclient import AsyncHTTPClient

    manual = (CHECKOUT / "docs/cluster.md").read_text()
    settings = yaml.safe_load(manual.split("```yaml")[1].split("```")[0])["distributed"]
    routes = {f"distributed.{role}.http": settings[role]["http"] for role in ("scheduler", "worker")}
    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with dask.config.set(routes if documented else {}):
        async with (
            cluster.distributed.Scheduler(port=0, **local) as scheduler,
            cluster.distributed.Worker(scheduler.address, nthreads=1, **local) as worker,
        ):
            for server in scheduler, worker:
                page = f"http://127.0.0.1:{server.http_server.port}/health"
                assert (await AsyncHTTPClient().fetch(page, raise_error=False)).code == status
