"""Work on a real Dask cluster, and through joblib, gives what a local run gives."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import distributed
import joblib
import psutil
import pytest

import loopback_cluster
import secondpass as sp
from loopback_cluster import Ballast, Cluster, moody, place, wait_until
from secondpass._parallel import cluster as _cluster
from secondpass._parallel.tasks import ROUND, on_cluster, run_tasks
from synthetic import transcripts, write_set

TRAIN = ("train", "lists.nbest", "--refs", "lists.ref", "--metric", "wer")
STREAMED = {
    "rerank": ("rerank", "model.npz", "long.nbest"),
    "mbr": ("mbr", "long.nbest", "--utility", "wer"),
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.start_scheduler().add_workers(one=1, two=2)


@pytest.fixture
def own_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.start_scheduler()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    lists = transcripts(120)
    write_set(folder, "lists", lists)
    sp.Reranker(metric="wer", learner="maxent").fit(lists).save(folder / "model.npz")
    lines = [line.split(" ", 1) for line in (folder / "lists.nbest").read_text().splitlines(keepends=True)]
    with (folder / "long.nbest").open("w") as file:
        for first in range(0, 40 * len(lists), len(lists)):
            file.writelines(f"{first + int(number)} {rest}" for number, rest in lines)
    return folder


@pytest.fixture
def run(cli, files, tmp_path, monkeypatch):
    """Runs a command beside the files, and gives its standard streams and the file that it wrote."""
    for size in ("BLOCK_BYTES", "BATCH_BYTES"):  # many shards from a small file
        monkeypatch.setattr(f"secondpass._formats.text.files.{size}", 1 << 16)
    for path in files.iterdir():
        (tmp_path / path.name).symlink_to(path)

    def run(*arguments):
        result = cli(*arguments, "-o", "output")
        written = Path("output").read_bytes()
        Path("output").unlink()
        return result.stdout, result.stderr, written

    return run


def finished(cluster):
    return [len(cluster.diary(name, "memory")) for name in ("one", "two")]


def parcels(cluster):
    with distributed.Client(cluster.address, set_as_default=False) as client:
        held = client.run(lambda dask_worker: list(dask_worker.plugins))
    return [name for names in held.values() for name in names if name.startswith("secondpass")]


def test_the_cluster_listens_only_on_loopback(cluster):
    sockets = [one for node in cluster.nodes.values() for one in psutil.Process(node.pid).net_connections()]
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize("command", [TRAIN, (*TRAIN, "--learner", "rankboost"), *STREAMED.values()])
def test_output_is_that_of_a_local_run(cluster, run, command):
    before = finished(cluster)
    assert run(*command, "--scheduler", cluster.address) == run(*command)
    assert all(map(int.__gt__, finished(cluster), before))
    assert not parcels(cluster)


def test_a_sweep_is_that_of_a_local_run(cluster, run, cli):
    command, before = ("sweep", *TRAIN[1:], "--json"), finished(cluster)
    assert cli(*command, "--scheduler", cluster.address).stdout == cli(*command).stdout
    assert finished(cluster) != before


def test_a_worker_killed_midway_changes_nothing(own_cluster, run):
    cluster = own_cluster.add_workers(survivor=1, train=1)
    for name, command in {"train": TRAIN, **STREAMED}.items():
        if name not in cluster.nodes:
            cluster.add_workers(**{name: 1})
        cluster.doom(name, task=2)
        assert run(*command, "--scheduler", cluster.address) == run(*command)
        assert cluster.nodes[name].wait(timeout=10) == -signal.SIGKILL
        first, interrupted = cluster.diary(name, "executing")
        assert cluster.diary(name, "memory") == [first]
        assert interrupted in cluster.diary("survivor", "memory")


def test_a_worker_may_die_while_the_shared_argument_is_sent(own_cluster, tmp_path):
    cluster = own_cluster.add_workers(survivor=1, victim=1)
    with on_cluster(cluster.address):
        cluster.nodes["victim"].send_signal(signal.SIGSTOP)  # it cannot take its parcel
        threading.Timer(1, cluster.nodes["victim"].kill).start()
        places = {result for _, result in run_tasks(place, Ballast(tmp_path / "diary"), range(4))}
    assert places == {(cluster.nodes["survivor"].pid, 1)}


def test_work_outlives_every_worker(own_cluster, tmp_path):
    cluster = own_cluster.add_workers(first=1)
    cluster.doom("first", task=3)
    relief = threading.Thread(target=lambda: (cluster.nodes["first"].wait(), cluster.add_workers(second=1)))
    relief.start()
    with on_cluster(cluster.address):
        places = [result for _, result in run_tasks(place, Ballast(tmp_path / "diary"), range(6))]
    relief.join()
    assert places[-1] == (cluster.nodes["second"].pid, 1)
    assert len(places) == 6


def test_a_task_that_kills_every_worker_is_an_error(own_cluster, tmp_path):
    cluster = own_cluster.add_workers(one=1, two=1)
    cluster.doom("one", task=1)
    cluster.doom("two", task=1)
    with pytest.raises(ChildProcessError, match="more memory"), on_cluster(cluster.address):
        list(run_tasks(place, Ballast(tmp_path / "diary"), [0]))


def test_a_scheduler_that_dies_is_an_error(own_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(_cluster, "CONNECT_SECONDS", 2)
    cluster = own_cluster.add_workers(one=1)
    with pytest.raises(ConnectionError, match="scheduler has gone"), on_cluster(cluster.address):
        for _ in run_tasks(place, Ballast(tmp_path / "diary"), itertools.count()):
            cluster.nodes["scheduler"].kill()


def test_a_lost_scheduler_gives_one_line(own_cluster, files, tmp_path):
    arguments = [*STREAMED["mbr"], "--scheduler", own_cluster.address, "-o", tmp_path / "out"]
    command = [sys.executable, "-m", "secondpass", *arguments]
    with subprocess.Popen(command, cwd=files, stderr=subprocess.PIPE, text=True) as process:
        assert "no workers yet" in process.stderr.readline()
        own_cluster.nodes["scheduler"].kill()
        assert process.stderr.read() == "error: the Dask scheduler has gone, or has cancelled the work\n"
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [])


def test_each_worker_unpacks_the_shared_argument_once(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(_cluster, "PARCEL_BYTES", 50)
    shared = Ballast(tmp_path / "diary")
    with on_cluster(cluster.address):
        places = {result for _ in range(2) for _, result in run_tasks(place, shared, range(30))}
    workers = sorted(cluster.nodes[name].pid for name in ("one", "two"))
    assert places == {(worker, 1) for worker in workers}
    assert sorted(int(line.split()[1]) for line in shared.path.read_text().splitlines()) == workers


def test_training_tasks_do_not_carry_the_corpus(cluster, monkeypatch):
    sent, submit = [], distributed.Client.submit

    def measured(client, function, pickled, **options):
        sent.append(len(pickled))
        return submit(client, function, pickled, **options)

    monkeypatch.setattr(distributed.Client, "submit", measured)
    lists = transcripts(50, size=200)
    sp.Reranker(metric="wer", learner="maxent", scheduler=cluster.address).fit(lists)
    assert len(sent) >= 5
    assert max(sent) < lists.texts.data.nbytes / 20


def test_the_users_functions_run_here_and_need_no_pickling(cluster, tmp_path):
    lock = threading.Lock()

    def ones(candidates, sources):
        with lock:
            return [text.count("1") for text in candidates]

    for name, scheduler in {"local": None, "remote": cluster.address}.items():
        model = sp.Reranker(metric="wer", learner="maxent", features={"ones": ones}, scheduler=scheduler)
        model.fit(transcripts(40)).save(tmp_path / name)
    assert (tmp_path / "remote").read_bytes() == (tmp_path / "local").read_bytes()


def test_a_stream_is_drawn_only_as_results_are_taken(cluster, tmp_path):
    numbers, before = itertools.count(), sum(finished(cluster))
    with on_cluster(cluster.address):
        results = run_tasks(place, Ballast(tmp_path / "diary"), numbers)
        next(results)
        wait_until(lambda: sum(finished(cluster)) - before == 3 * ROUND)
        assert next(numbers) == 2 * 3 * ROUND
        results.close()


def cut_short():
    yield from range(2)
    raise sp.InputError("the file is cut short")


@pytest.mark.parametrize("make_tasks", [lambda: range(9), cut_short])
def test_warnings_and_errors_come_as_they_would_here(cluster, tmp_path, make_tasks):
    def events(scheduler):
        with warnings.catch_warnings(record=True) as caught, on_cluster(scheduler):
            warnings.simplefilter("always")
            results = []
            with pytest.raises(sp.InputError) as error:
                for result in run_tasks(moody, Ballast(tmp_path / "diary"), make_tasks()):
                    results.append((result, len(caught)))
        return results, [(one.category, str(one.message)) for one in caught], str(error.value)

    local = events(None)
    assert all(local)
    assert events(cluster.address) == local


def test_a_killed_client_leaves_nothing_on_the_workers(cluster, tmp_path):
    code = f"""
from loopback_cluster import Ballast, place
from secondpass._parallel.tasks import on_cluster, run_tasks
with on_cluster({cluster.address!r}):
    print(len(list(run_tasks(place, Ballast({str(tmp_path / "diary")!r}), [0]))), flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=Path(loopback_cluster.__file__).parent, **pipes
    ) as client:
        assert client.stdout.readline() == b"1\n"
        assert len(parcels(cluster)) == 2
        client.kill()
    wait_until(lambda: not parcels(cluster))


def test_another_version_on_a_worker_is_refused(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(sp, "__version__", "0.0.0")
    with pytest.raises(sp.InputError, match=r"give it 0\.0\.0"), on_cluster(cluster.address):
        list(run_tasks(place, Ballast(tmp_path / "diary"), [0]))


def test_a_scheduler_with_no_workers_gets_a_warning(own_cluster):
    with pytest.warns(sp.DataWarning, match="no workers yet"), on_cluster(own_cluster.address):
        pass


def test_an_unreachable_scheduler_is_named(cli, monkeypatch):
    monkeypatch.setattr(_cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = cli(*STREAMED["mbr"], "--scheduler", address, status=1)
    assert result.stderr.startswith(f"error: no Dask scheduler answered at {address}")


@pytest.mark.parametrize("address", ["", "127.0.0.1:port", "pigeon://127.0.0.1:1"])
def test_a_malformed_address_is_refused(cli, address):
    assert "such as tcp://host:8786" in cli(*STREAMED["mbr"], "--scheduler", address, status=2).stderr


@pytest.mark.parametrize("address", ["127.0.0.1:port", "pigeon://127.0.0.1:1"])
def test_a_refused_address_leaves_no_client_running(address):
    before = set(threading.enumerate())
    with pytest.raises(sp.InputError), on_cluster(address):
        pass
    assert set(threading.enumerate()) <= before


def test_ctrl_c_while_connecting_leaves_no_client_running():
    code = """
import signal, socket, threading
from secondpass._parallel.tasks import on_cluster

signal.signal(signal.SIGINT, signal.default_int_handler)
silent, callers = socket.create_server(("127.0.0.1", 0)), []

def interrupt_the_caller():
    callers.append(silent.accept())
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

threading.Thread(target=interrupt_the_caller, daemon=True).start()
try:
    with on_cluster(f"tcp://127.0.0.1:{silent.getsockname()[1]}"):
        pass
except KeyboardInterrupt:
    print([thread.name for thread in threading.enumerate()].count("IO loop"))
"""
    assert subprocess.check_output([sys.executable, "-c", code], timeout=60) == b"0\n"


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in cli(*STREAMED["mbr"], "--scheduler", "", status=2).stderr


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_configured_joblib_backend_is_used(run, tmp_path, backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        ((_, (process, threads)),) = run_tasks(place, Ballast(tmp_path / "diary"), [0])
        shared_out = run(*TRAIN, "--learner", "maxent")
    assert (process == os.getpid(), threads) == (backend == "threading", 1)
    assert shared_out == run(*TRAIN, "--learner", "maxent")


def test_the_users_own_dask_client_is_used(cluster, tmp_path):
    shared = Ballast(tmp_path / "diary")
    with distributed.Client(cluster.address), joblib.parallel_config(backend="dask"):
        assert os.getpid() not in {process for _, (process, _) in run_tasks(place, shared, range(12))}
        assert not parcels(cluster)
    assert len(shared.path.read_text().splitlines()) == 2
