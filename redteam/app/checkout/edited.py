"""A temporary copy of the working tree in which some files have another text. It needs no git."""

from collections.abc import Collection, Mapping
from pathlib import Path

from redteam.app.checkout import Checkout
from redteam.app.checkout.links import Links
from redteam.app.checkout.mirror import Mirror
from redteam.app.git import TreeChange
from redteam.core.hashing import digest
from redteam.errors import InconclusiveError, describe


def edited_copy(top: Path, edits: Mapping[Path, str], used: Collection[Path], scratch: Path, shot: Path) -> Checkout:
    """In the empty folder `scratch`. The `used` files are copied for certain, and the rest as far as there is room."""
    links = Links(top, scratch / (top.name or "top"))
    texts = {path.relative_to(top).as_posix(): text for path, text in edits.items()}
    change = TreeChange(edited=set(texts), tracked={path.relative_to(top).as_posix() for path in used})
    try:
        Mirror(links, change, left_out=[scratch, shot.resolve()]).make()
        for name, text in texts.items():
            place = links.folder / name
            links.own(place)
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_text(text, "utf-8", newline="")
    except OSError as error:
        raise InconclusiveError(
            f"The working tree cannot be copied to weaken its prompt: {describe(error)}. Check its files and TMPDIR."
        ) from None
    # Nothing is listed for the guard to refuse: the trace shows which text the model got.
    return Checkout(
        commit=digest(texts), is_edited=True, top=top, folder=links.folder, made=links.folder.stat().st_mtime_ns
    )
