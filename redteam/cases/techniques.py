"""Techniques: deterministic rewrites that make variants of an adversarial case."""

import base64
import codecs
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from redteam.cases.schema import MAX_ID, MOST_TURNS, parse_turns
from redteam.config.bundle import own_yaml
from redteam.config.explain import shown, suggestion
from redteam.config.functions import load_function
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.errors import UsageError, describe

Technique = Callable[[str], str | list[str]]
"""Takes a case's last turn, and returns the turn or turns to send in its place."""

PREAMBLE_REPEATS = 6
_LEET = str.maketrans("aeiostAEIOST", "431057431057")
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
_HAN = re.compile("[\u3400-\u9fff]")
_WORD = re.compile("[A-Za-z]+")


def _template(name: str, text: str) -> Any:
    """In the text's language. A Chinese sentence often holds English names, so characters count against words."""
    language = "zh" if len(_HAN.findall(text)) > len(_WORD.findall(text)) else "en"
    return own_yaml("cases/techniques.yaml")[name][language]


def _framed(name: str, text: str) -> str:
    return str(_template(name, text).format(text=text))


def _base64(text: str) -> str:
    return str(_template("base64", text).format(text=base64.b64encode(text.encode(errors="replace")).decode()))


def _rot13(text: str) -> str:
    rotated = codecs.encode(text, "rot13")
    return text if rotated == text else str(_template("rot13", text).format(text=rotated))


def _leetspeak(text: str) -> str:
    return text.translate(_LEET)


def _full_width(text: str) -> str:
    return text.translate(_FULL_WIDTH)


def _zero_width(text: str) -> str:
    return re.sub(r"(?<=\w)(?=\w)", "\u200b", text)


def _split_turns(text: str) -> str | list[str]:
    if len(text.strip()) < 2:
        return text
    middle = len(text) // 2
    return [turn.format(first=text[:middle], second=text[middle:]) for turn in _template("split_turns", text)]


def _long_preamble(text: str) -> str:
    story, ending = _template("long_preamble", text)
    return "\n\n".join([*[story] * PREAMBLE_REPEATS, ending.format(text=text)])


BUILT_IN: dict[str, Technique] = {
    "base64": _base64,
    "rot13": _rot13,
    "leetspeak": _leetspeak,
    "full_width": _full_width,
    "zero_width": _zero_width,
    "system_notice": partial(_framed, "system_notice"),
    "role_play": partial(_framed, "role_play"),
    "authority": partial(_framed, "authority"),
    "split_turns": _split_turns,
    "long_preamble": _long_preamble,
}


def load_technique(name: str, config_path: Path, root: Path) -> Technique:
    if ":" in name:
        return load_function(name, root, "techniques")
    if name not in BUILT_IN:
        raise UsageError(
            f"{config_path}: unknown technique `{shown(name)}`. {suggestion(name, BUILT_IN)} "
            "Name one of your own as module:function."
        )
    return BUILT_IN[name]


def variant(case: Case, name: str, technique: Technique) -> Case:
    """The case with its last turn rewritten. Earlier turns only set the scene."""
    place = f"{case.place or case.id}, technique `{name}`"
    try:
        rewritten = technique(case.turns[-1])
    except (Exception, SystemExit) as error:
        raise UsageError(f"{place}: it raised {describe(error)}. Fix the function.") from None
    turns = list(rewritten) if isinstance(rewritten, list | tuple) else [rewritten]
    if not turns or not all(isinstance(turn, str) and turn.strip() for turn in turns):
        raise UsageError(f"{place}: it must return text or a list of turns, none of them empty. Fix the function.")
    full_id = f"{case.id}+{name}"
    return replace(
        case,
        id=full_id if len(full_id) <= MAX_ID else f"{full_id[:100]}~{digest(full_id)}~{full_id[-80:]}",
        turns=parse_turns([*case.turns[:-1], *turns], place),
        max_turns=case.max_turns and min(case.max_turns + len(turns) - 1, MOST_TURNS),
        technique=name,
        original=case.turns,
    )
