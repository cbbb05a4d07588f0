"""What is too large to copy is a symbolic link to the user's file, until the reference needs one of its own."""

import os
import shutil
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MOST_LINKS = 40  # in one path, as Linux has it
_replacing = threading.RLock()


@dataclass(frozen=True, slots=True)
class Links:
    top: Path  # of the user's working tree
    folder: Path  # of its copy

    def link(self, source: Path, place: Path) -> None:
        """If `source` is itself a link into the working tree, the new one leads into the copy."""
        place.symlink_to(self.moved(source.parent, source.readlink()) if source.is_symlink() else source)

    def moved(self, start: Path, target: Path) -> Path:
        """Where a link in the folder `start` must lead in the copy. The rest of a chain of links is left to those."""
        whole = Path(os.path.normpath(start / target))
        for path in (whole, whole.parent.resolve() / whole.name):
            if path.is_relative_to(self.top):
                return self.folder / path.relative_to(self.top)
        return whole

    def leads_out(self, path: Path) -> bool:
        return path.is_symlink() and not self._target(path).is_relative_to(self.folder)

    def own(self, path: Path) -> None:
        """Replace each link on the way to `path`, so that writing there changes none of the user's files."""
        with _replacing:
            for _ in range(MOST_LINKS):
                steps = (step for step in (*reversed(path.parents), path) if step.is_relative_to(self.folder))
                link = next((step for step in steps if step.is_symlink()), None)
                if link is None:
                    return
                if self.leads_out(link):
                    self.replace(link)
                else:
                    path = self._target(link) / path.relative_to(link)

    def replace(self, link: Path) -> None:
        """A file by its copy, and a folder by a folder of links. A device or a socket stays linked."""
        new = self.folder.with_name(uuid.uuid4().hex)
        with _replacing, suppress(FileNotFoundError):  # another of the reference's processes was quicker
            if not self.leads_out(link):
                return
            source = link.resolve()
            if source.is_dir():
                new.mkdir()
                for entry in source.iterdir():
                    self.link(entry, new / entry.name)
                link.unlink()
                new.rename(link)
            elif source.is_file():
                shutil.copy2(source, new)
                new.replace(link)
            elif not source.exists():
                link.unlink()

    def _target(self, link: Path) -> Path:
        return Path(os.path.normpath(link.parent / link.readlink()))
