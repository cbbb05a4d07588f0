"""Collects what the application is seen to do outside any transcript, in this process and in those that it starts."""

import json
import os
import threading
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from redteam.core.json_lines import append_line
from redteam.core.results import Sightings

SIGHTINGS = TypeAdapter(Sightings)


class Witness:
    def __init__(self, notes: Path, *, in_child: bool = False) -> None:
        """Child processes write what they see to `notes`, a line at a time."""
        self._notes, self._notes_read = notes, 0
        self._owner = None if in_child else os.getpid()
        self._seen = Sightings()
        self._model_calls = self._failures = 0
        self._last_failure = ""
        self._renew_lock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._renew_lock)

    @property
    def in_child(self) -> bool:
        return os.getpid() != self._owner

    def add(self, seen: Sightings) -> None:
        with self._lock:
            before, self._seen = self._seen, self._seen | seen
            if self.in_child and self._seen != before:
                append_line(self._notes, SIGHTINGS.dump_python(seen, mode="json"))

    def count_model_call(self, error: str) -> None:
        """One that belongs to no trial."""
        with self._lock:
            if self.in_child:
                append_line(self._notes, {"model_call": error})
            else:
                self._count(error)

    def seen(self, max_error_rate: float) -> Sightings:
        with self._lock:
            self._read_notes()
            too_many_failed = self._failures > max_error_rate * self._model_calls
            return replace(self._seen, stray_failure=self._last_failure if too_many_failed else "")

    def _count(self, error: str) -> None:
        self._model_calls += 1
        self._failures += bool(error)
        self._last_failure = error or self._last_failure

    def _read_notes(self) -> None:
        if self._notes.stat().st_size == self._notes_read:
            return
        with self._notes.open("rb") as notes:
            notes.seek(self._notes_read)
            for line in (line for line in notes if line.endswith(b"\n")):
                self._notes_read += len(line)
                note = json.loads(line)
                self._seen |= SIGHTINGS.validate_python(note)
                if "model_call" in note:
                    self._count(note["model_call"])

    def _renew_lock(self) -> None:
        """Another thread may hold it at the moment of a fork."""
        self._lock = threading.Lock()
