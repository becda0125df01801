"""Bounds on the work that a server takes on."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from starlette.exceptions import HTTPException

from jaxwm.service.refusals import RETRY_SOON

Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    """Marking and verifying each get this many `workers`, and a `queue` this long."""

    workers: int
    queue: int
    body_bytes: int
    upload_seconds: float = 60
    queue_seconds: float = 60


class Lane:
    """A few threads, and a short queue before them. Only the event loop's thread calls it."""

    def __init__(self, limits: Limits) -> None:
        self._places = limits.workers + limits.queue
        self._patience = limits.queue_seconds
        self._threads = ThreadPoolExecutor(limits.workers)

    @contextlib.contextmanager
    def place(self) -> Iterator[None]:
        """Taken before a body is read, so that bodies in memory are bounded too."""
        if not self._places:
            raise _busy()
        self._places -= 1
        try:
            yield
        finally:
            self._places += 1

    async def run(self, work: Callable[[], Result]) -> Result:
        job = self._threads.submit(work)
        result = asyncio.wrap_future(job)
        await asyncio.wait([result], timeout=self._patience)
        if job.cancel():  # Which succeeds only if it is still in the queue.
            raise _busy()
        return await result


def _busy() -> HTTPException:
    return HTTPException(503, "The server is busy. Try again in a few seconds.", RETRY_SOON)
