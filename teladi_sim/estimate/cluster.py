"""Running chunks on a `dask.distributed` cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.inputs.errors import InputError, quoted

_CONNECT_SECONDS = 5


@contextmanager
def cluster(scheduler: str) -> Iterator[SamplingOptions]:
    """Connect to a scheduler, and yield the keywords that send a simulation there."""
    if not scheduler.strip():
        raise InputError("scheduler: the address is blank")
    try:
        import distributed
    except ImportError:
        raise InputError("scheduler: this needs teladi-sim's `dask` extra installed") from None
    connect: Any = distributed.Client
    try:
        client = connect(scheduler.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"scheduler: no Dask scheduler answers at {quoted(scheduler)}. "
            "An address looks like tcp://127.0.0.1:8786"
        ) from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(f"scheduler: {quoted(scheduler)} has no workers")
        # Impure, or Dask would take the time to hash each call in the hope of merging it.
        yield {"executor": client.get_executor(pure=False), "workers": threads}
