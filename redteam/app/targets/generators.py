"""A reply that a function yields in chunks, sync or async."""

import asyncio
import codecs
import inspect
import threading
from collections.abc import AsyncIterable, Iterator
from dataclasses import replace

from redteam.app.targets.chunks import ReplyPiece, read_chunk
from redteam.app.targets.frames import read_events
from redteam.app.targets.streams import TooLongError, text_of
from redteam.transcript.reply_values import plain, strings_in

LONGEST_STREAM = 1_000_000  # characters


class Receiver:
    """Takes a generator's chunks on another thread, so that they are still there after a time-out."""

    def __init__(self) -> None:
        self._pieces: list[ReplyPiece] = []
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

    def end(self) -> list[ReplyPiece]:
        self._ended.set()
        pieces = self._pieces.copy()
        # The generator of a web handler yields frames.
        unframed = [read_chunk(event) for event in read_events(text_of(pieces)) or ()]
        if not any(piece.text or piece.error for piece in unframed):
            return pieces
        return [replace(piece, text="") for piece in pieces] + unframed

    def _add(self, chunk: object) -> None:
        data = self._decoder.decode(chunk) if isinstance(chunk, bytes) else plain(chunk)
        piece = read_chunk(data)
        if piece == ReplyPiece():
            return
        self._pieces.append(piece)
        texts = [piece.text, piece.reasoning, *piece.aside, *strings_in(piece.whole)]
        self._size += max(1, sum(map(len, texts)) + sum(len(call.arguments) for call in piece.calls))
        if self._size > LONGEST_STREAM:
            raise TooLongError(f"the stream was stopped at {LONGEST_STREAM:,} characters")
