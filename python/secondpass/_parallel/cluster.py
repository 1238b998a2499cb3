"""Dask as a joblib backend, with the shared argument kept on every worker.

joblib's own backend for Dask scatters shared data, which is lost with the last worker that holds it, and
waits for ever on a task that Dask has given up. Dask's scheduler still does all the scheduling.
"""

from __future__ import annotations

import asyncio
import functools
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from typing import Any
from uuid import uuid4

import cloudpickle
import dask
import distributed
import joblib

import secondpass
from secondpass._base.errors import InputError, warn
from secondpass._parallel.shared import Shared

CONNECT_SECONDS = 5
RETRIES = 2
PARCEL_BYTES = 1 << 23  # Dask copies a message several times on its way, and takes none past 2 GB

_GONE = "the Dask scheduler has gone, or has cancelled the work"
_unpacking = threading.Lock()


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"a scheduler's address is a string such as tcp://host:8786, not {address!r}")
    try:
        client = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{address!r} is not a scheduler's address, such as tcp://host:8786") from error
    except OSError as error:
        raise ConnectionError(
            f"no Dask scheduler answered at {address} within {CONNECT_SECONDS} seconds. Check the address, "
            "or start one with `dask scheduler`"
        ) from error
    # A shard is data inside a task on purpose: so it outlives the worker that it was given to.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
    with client, quiet, closing(Cluster(client)) as cluster:
        if not client.nthreads():
            warn(f"the scheduler at {address} has no workers yet; tasks will wait for one")
        try:
            yield cluster
        except Exception as error:  # a lost scheduler shows in whichever call happens to be under way
            if client.status != "running" or isinstance(error, distributed.comm.CommClosedError):
                raise ConnectionError(_GONE) from error
            raise


class _Client(distributed.Client):  # type: ignore[misc]
    """Closes itself if it fails to start.

    Dask would leave that to the garbage collector. Closing takes a lock that every client holds while it
    starts, so a collection at that moment would block the next client.
    """

    def start(self, **options: Any) -> None:
        try:
            super().start(**options)
        except BaseException:
            self.close()
            raise


class Cluster:
    """A client, and what has been sent to its workers."""

    def __init__(self, client: distributed.Client) -> None:
        self.client = client
        self.backend = _Backend(client)
        self._sent: dict[int, tuple[Shared, str, int]] = {}  # by id, which holding the object keeps unique
        self._parcels: list[str] = []

    def bind(self, function: Callable[[Any, Any], Any], shared: Shared) -> Callable[[Any], Any]:
        """A small callable that, on any worker, gives `function(shared, task)`."""
        if id(shared) not in self._sent:
            name = f"{_prefix(self.client.id)}{uuid4().hex}"
            self._sent[id(shared)] = shared, name, self._send(name, cloudpickle.dumps(shared.for_worker()))
        _, name, n_parcels = self._sent[id(shared)]
        return functools.partial(_with_shared, function, name, n_parcels, secondpass.__version__)

    def _send(self, name: str, pickled: bytes) -> int:
        starts = range(0, len(pickled), PARCEL_BYTES)
        try:
            self.client.register_plugin(_Sweeper(), name="secondpass")
            for number, start in enumerate(starts):
                self._parcels.append(f"{name}-{number}")
                self._register(_Parcel(pickled[start : start + PARCEL_BYTES]), self._parcels[-1])
        except ImportError as error:
            raise ImportError(
                f"on the cluster: {error}. Give the scheduler and every worker the same packages as here"
            ) from error
        return len(starts)

    def _register(self, parcel: _Parcel, name: str) -> None:
        """A worker that dies meanwhile fails the call, and is soon forgotten. Sending again is harmless."""
        for _ in range(RETRIES):
            with suppress(OSError):
                self.client.register_plugin(parcel, name=name)
                return
        self.client.register_plugin(parcel, name=name)

    def close(self) -> None:
        if self.client.status == "running":
            for name in self._parcels:
                with suppress(OSError, ValueError):  # the scheduler has gone, or never had it
                    self.client.unregister_worker_plugin(name)


def _prefix(client_id: str) -> str:
    return f"secondpass-{client_id}-"


class _Parcel(distributed.WorkerPlugin):  # type: ignore[misc]
    """A piece of a pickle. Dask hands a plugin to each worker once, also to one that joins later."""

    def __init__(self, piece: bytes) -> None:
        self.piece = piece
        self.shared: Shared | None = None  # the first parcel keeps the whole, once it is unpacked


class _Sweeper(distributed.SchedulerPlugin):  # type: ignore[misc]
    """Frees the parcels of a client that was killed before it could."""

    idempotent = True

    async def start(self, scheduler: Any) -> None:
        self.removals: set[asyncio.Task[Any]] = set()

    def remove_client(self, scheduler: Any, client: str) -> None:
        for name in scheduler.worker_plugins:
            if name.startswith(_prefix(client)):
                removal = asyncio.create_task(scheduler.unregister_worker_plugin(None, name))
                self.removals.add(removal)
                removal.add_done_callback(self.removals.discard)


def _with_shared(
    function: Callable[[Any, Any], Any], name: str, n_parcels: int, version: str, task: Any
) -> Any:
    worker = distributed.get_worker()
    if version != secondpass.__version__:
        raise InputError(
            f"the worker at {worker.address} has secondpass {secondpass.__version__}; give it {version}"
        )
    parcels = [worker.plugins[f"{name}-{number}"] for number in range(n_parcels)]
    with _unpacking:
        if parcels[0].shared is None:
            parcels[0].shared = pickle.loads(b"".join(parcel.piece for parcel in parcels))
            for parcel in parcels:
                parcel.piece = b""
    return function(parcels[0].shared, task)


def _call(pickled: bytes) -> Any:
    return pickle.loads(pickled)()


class _Backend(joblib.ParallelBackendBase):  # type: ignore[misc]
    supports_retrieve_callback = True

    def __init__(self, client: distributed.Client) -> None:
        super().__init__(nesting_level=0)
        self.client = client
        self.running: set[distributed.Future[Any]] = set()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, sum(self.client.nthreads().values()))  # given 1, joblib would run the tasks here

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> distributed.Future[Any]:
        # As bytes, the scheduler passes the task on without looking inside.
        future = self.client.submit(_call, cloudpickle.dumps(func), key=f"secondpass-{uuid4().hex}")
        self.running.add(future)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: distributed.Future[Any]) -> Any:
        self.running.discard(future)
        try:
            return future.result()
        except distributed.KilledWorker as error:
            raise ChildProcessError(
                "every worker that tried one of the tasks died. See their logs; they may need more memory"
            ) from error
        except (CancelledError, asyncio.CancelledError) as error:
            raise ConnectionError(_GONE) from error

    def abort_everything(self, ensure_ready: bool = True) -> None:
        while self.running:
            self.running.pop().release()
