"""Whether ignored code was built from a changed file. Git cannot say, so it is told from the two files.

Being newer is not enough: in CI, a `local_settings.py` is newer than every file of the checkout.
"""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

# A compiler or a bundler leaves no trace of its source, so for these the languages must do.
NATIVE_SOURCES = {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".cu", ".pyx", ".pxd", ".rs", ".go", ".zig", ".swift"}
JAVASCRIPT = {".js", ".mjs", ".cjs"}
JAVASCRIPT_SOURCES = {*JAVASCRIPT, ".ts", ".mts", ".cts", ".jsx", ".tsx"}
JAVA_SOURCES = {".java", ".kt", ".scala"}
SCRIPTS = {".py", ".sh", ".rb", ".pl", ".php", ".jar", *JAVASCRIPT}  # that a program is given to run

HEADER = 1_000  # characters in which a generator names its source
LONGEST = 4 << 20  # bytes that are read of a file
MOST_OF_IT = 0.8
FEWEST_PAIRS = 8  # of words, from which finding them is no chance


def built_from(code: Path, changed: Iterable[Path]) -> Path | None:
    """The changed file that `code` seems to be built from."""
    text, built_at = _text(code), code.stat().st_mtime_ns
    pairs = _word_pairs(text)
    for source in sorted(changed):
        # Of a file that was removed, its folder knows when.
        changed_at = next(path for path in (source, *source.parents) if path.exists()).stat().st_mtime_ns
        own = _pairs_of(source)
        is_telling = len(own) >= FEWEST_PAIRS or own == pairs or source.name == code.name != "__init__.py"
        share = len(own & pairs) / len(own) if own and is_telling else 0
        if share == 1 or (built_at >= changed_at and (share >= MOST_OF_IT or _points_to(code, text, source))):
            return source
    return None


def _points_to(code: Path, text: str, source: Path) -> bool:
    if code.suffix == ".jar":
        return source.suffix in JAVA_SOURCES
    header = text[:HEADER]
    is_named_after = source.suffix not in (code.suffix, ".md") and _name_words(source) <= _name_words(code)
    return (
        (is_named_after and bool(_name_words(source)))
        or (source.name in header and "generat" in header.lower())
        or ("\0" in header and source.suffix in NATIVE_SOURCES)
        or (code.suffix in JAVASCRIPT and source.suffix in JAVASCRIPT_SOURCES)
    )


def _name_words(path: Path) -> set[str]:
    return set(re.findall(r"[^\W_]+", path.name.partition(".")[0].casefold()))


def _word_pairs(text: str) -> set[tuple[str, str]]:
    """Without regard to quotes, commas and escaped line breaks, which a generator adds."""
    return set(pairwise(re.findall(r"\w+", text.replace("\\n", " "))))


@lru_cache(maxsize=1024)  # an application may import hundreds of generated modules
def _pairs_of(source: Path) -> set[tuple[str, str]]:
    return _word_pairs(_text(source)) if source.is_file() and os.access(source, os.R_OK) else set()


def _text(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(LONGEST).decode(errors="replace")
