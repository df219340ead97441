"""A reply that one thread writes while the event loop sends it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator

from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

# Both keep a proxy, and Airflow's gzip, from holding chunks back.
_UNBUFFERED = {"Content-Encoding": "identity", "X-Accel-Buffering": "no"}


async def stream_json(write: Callable[[], Iterator[bytes]]) -> StreamingResponse:
    """An error before the first chunk is raised here, and so still becomes an error reply."""
    rest = _run_ahead(write)
    first = await anext(rest)

    async def chunks() -> AsyncIterator[bytes]:
        yield first
        async for chunk in rest:
            yield chunk

    return StreamingResponse(chunks(), headers=_UNBUFFERED, media_type="application/json")


async def _run_ahead(write: Callable[[], Iterator[bytes]]) -> AsyncIterator[bytes]:
    """The thread does not wait for the client, so the whole reply must be of bounded size."""
    loop, written = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def run() -> None:
        for chunk in write():
            loop.call_soon_threadsafe(written.put_nowait, chunk)

    running = asyncio.ensure_future(run_in_threadpool(run))
    running.add_done_callback(lambda _: written.put_nowait(b""))
    is_done = False
    while not is_done:
        ready = [await written.get(), *(written.get_nowait() for _ in range(written.qsize()))]
        is_done = not ready[-1]
        if ready[0]:
            yield b"".join(ready)  # one write costs both sides less than several
    await running
