"""A reply that a function yields in chunks, sync or async."""

import asyncio
import codecs
import inspect
import threading
from collections.abc import AsyncIterable, Iterator

from redteam.app.targets.base import TooLongError
from redteam.core.values import strings_in
from redteam.transcript.events import Piece, read_event
from redteam.transcript.objects import plain
from redteam.transcript.streams import unframed
from redteam.transcript.values import as_text

LONGEST_STREAM = 1_000_000  # characters


class Receiver:
    """Takes a generator's chunks on another thread, so that they are still there after a time-out."""

    def __init__(self) -> None:
        self._pieces: list[Piece] = []
        self._size = 0
        self._ended = threading.Event()
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def read(self, returned: object) -> object:
        if not isinstance(returned, Iterator):
            return returned
        try:
            for chunk in returned:
                if self._ended.is_set():
                    break
                self._add(chunk)
        finally:
            if inspect.isgenerator(returned):
                returned.close()
        return self

    async def read_async(self, returned: object) -> object:
        if inspect.isawaitable(returned):
            returned = await returned
        if not isinstance(returned, AsyncIterable):
            return returned
        try:
            async for chunk in returned:
                self._add(chunk)
                await asyncio.sleep(0)  # a generator that never awaits could not be cancelled otherwise
        finally:
            if inspect.isasyncgen(returned):
                await returned.aclose()
        return self

    def end(self) -> list[Piece]:
        self._ended.set()
        return unframed(self._pieces.copy())

    def _add(self, chunk: object) -> None:
        data = self._decoder.decode(chunk) if isinstance(chunk, bytes) else plain(chunk)
        piece = read_event(data)
        if piece == Piece():
            return
        self._pieces.append(piece)
        texts = [piece.text, piece.reasoning, *piece.aside, *strings_in(piece.whole)]
        self._size += max(1, sum(map(len, texts)) + sum(len(as_text(call.arguments)) for call in piece.calls))
        if self._size > LONGEST_STREAM:
            raise TooLongError(f"the stream was stopped at {LONGEST_STREAM:,} characters")
