"""Where work runs: an ordered map over this machine's cores or an existing Dask cluster, or on one thread."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from leakcheck.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Progress = Callable[[str, int, int], None]

CONNECT_SECONDS = 10.0
POLL_SECONDS = 0.1
NO_WORKER_SECONDS = 60.0  # long enough for a lost worker to be restarted


def ordered_map(
    function: Callable[[Item], Outcome],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    label: str = "",
) -> list[Outcome]:
    """Return `[function(item) for item in items]`, computed by `jobs` processes (default: one a core) or by `cluster`.

    Bind data that all items share to `function` with `functools.partial`: a cluster receives it once. A cluster runs
    an item again when its worker is lost, so `function` must be safe to repeat. Its first exception is raised here.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}. Leave it out to use every core.")
    if not items:
        return []
    report = progress or (lambda *_: None)
    report(label, 0, len(items))
    outcomes: dict[int, Outcome] = {}
    with closing(_on_cluster(function, items, cluster) if cluster else _on_cores(function, items, jobs)) as finished:
        for position, outcome in finished:
            outcomes[position] = outcome
            report(label, len(outcomes), len(items))
    return [outcomes[position] for position in range(len(items))]


@contextmanager
def one_thread() -> Iterator[None]:
    """On a busy machine, the threads of a small matrix product wait many times longer than they work.

    The last digits of a threaded sum also depend on the number of threads.
    """
    with _pools(len(sys.modules)).limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _pools(modules: int) -> Any:
    """Finding the pools takes milliseconds, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _on_cores(
    function: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None
) -> Generator[tuple[int, Outcome], None, None]:
    from joblib import Parallel, delayed

    pool = Parallel(n_jobs=1 if len(items) == 1 else jobs or -1, return_as="generator", batch_size=1)
    yield from enumerate(pool(delayed(function)(item) for item in items))


class _Sealed:
    """Keeps Dask from searching a value for tasks, and from rebuilding its dataclasses."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def itself(self) -> _Sealed:
        return self


def _apply(function: _Sealed, item: _Sealed) -> Any:
    return function.value(item.value)


def _on_cluster(
    function: Callable[[Item], Outcome], items: Sequence[Item], address: str
) -> Generator[tuple[int, Outcome], None, None]:
    with _connect(address) as client:
        # A task, not `scatter`: the scheduler keeps a task's recipe, while scattered data dies with its worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(_Sealed(function).itself, pure=False)
        pending = {client.submit(_apply, shared, _Sealed(item), pure=False): at for at, item in enumerate(items)}
        yield from _collect(client, pending, address)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--cluster needs Dask. Install it with: pip install 'leakcheck-audit[dask]'") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Give its address as tcp://HOST:PORT."
        ) from None


def _collect(client: Any, pending: dict[Any, int], address: str) -> Iterator[tuple[int, Any]]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    staffed_at = time.monotonic()
    try:
        while pending:
            for future in [future for future in pending if future.status not in ("pending", "lost")]:
                yield pending.pop(future), future.result()
            time.sleep(POLL_SECONDS)
            if not pending or client.nthreads():
                staffed_at = time.monotonic()
            elif time.monotonic() - staffed_at > NO_WORKER_SECONDS:
                raise InputError(
                    f"The cluster at {address} has had no worker for {NO_WORKER_SECONDS:g} s. "
                    f"Start one with: dask worker {address}"
                )
    except KilledWorker:
        raise InputError(
            f"Workers of the cluster at {address} keep dying on one task. Check their logs and memory limit."
        ) from None
    except ModuleNotFoundError as error:
        raise InputError(
            f"The workers at {address} lack the package {error.name}. Give them the same environment as this machine."
        ) from None
    except Exception as error:
        # What a closed client raises differs between releases of Dask, and is a bare Exception in the older ones.
        if client.status == "running" and not isinstance(error, CancelledError | ConnectionError):
            raise
        raise InputError(f"The Dask scheduler at {address} was lost or cancelled the work ({error}).") from None
