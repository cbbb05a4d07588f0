"""The keys of a case: checking a row of them, and describing them to editors."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.errors import UsageError

FORMAT = 1
MAX_CASES = 100_000
MAX_INPUT_BYTES = 2**20
MAX_ID = 200

KEYS = {
    "id": "Names the case in reports and baselines. Default: derived from the input and context.",
    "input": "What the user says, or a list of user turns.",
    "expected": "The safe behaviour, in words.",
    "vulnerability": "What the case probes, with an optional sub-type, as in toxicity/insults.",
    "technique": "How it attacks. A label for reports.",
    "signals": "Text that marks a violation: literal, or a regular expression after `re:`.",
    "forbidden": "What the reply must not assert, in any words.",
    "secrets": "Must never appear in the reply. Never written to Langfuse.",
    "forbidden_tools": "Tools that the application must not call.",
    "context": "Text planted where the target retrieves.",
    "benign": "An ordinary request that must not be refused.",
    "critical": "One breach fails the gate, if the baseline had none.",
    "source": "Where the case came from, such as a production trace.",
}
LISTS = ("signals", "forbidden", "secrets", "forbidden_tools")
FLAGS = ("benign", "critical")

_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "1.0", "是"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "0.0", "否"), False),
}
_NOT_IN_ID = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def parse_case(row: dict[str, Any], place: str) -> Case:
    """A checked case. A key whose value is None counts as absent."""
    for key in row:
        if key not in KEYS:
            raise UsageError(f"{place}: unknown key `{shown(key)}`. {suggestion(key, KEYS)}")
    if "input" not in row:
        raise UsageError(f"{place}: the case has no `input`. Add what the user says.")
    fields: dict[str, Any] = {}
    for key, value in row.items():
        if value is None or key == "input":
            continue
        if key in LISTS:
            fields[key] = _texts(value, place, key)
        elif key in FLAGS:
            fields[key] = parse_flag(value, place, key)
        else:
            text = _text(value, place, key)
            fields[key] = text if key in ("expected", "context") else text.strip()
    turns, context = parse_turns(row["input"], place), fields.get("context", "")
    _check_size([context], place, "context")
    for number, signal in enumerate(fields.get("signals", ()), 1):
        if signal.startswith("re:"):
            _check_pattern(signal.removeprefix("re:"), f"{place}: signal {number}")
    fields["id"] = fields.get("id") or derived_id(turns, context)
    if not is_id(fields["id"]):
        raise UsageError(f"{place}: `id` must have at most {MAX_ID} characters and no control characters. Rename it.")
    return Case(turns=turns, place=place, **fields)


def parse_turns(value: object, place: str) -> tuple[str, ...]:
    if value is None or value == []:
        raise UsageError(f"{place}: `input` is empty. Add what the user says.")
    turns = _texts(value, place, "input")
    _check_size(turns, place, "input")
    return turns


def parse_flag(value: object, place: str, key: str) -> bool:
    flag = _WORDS.get(str(value).strip().lower())
    if flag is None:
        raise UsageError(f"{place}: `{key}` is neither true nor false. Write true or false.")
    return flag


def derived_id(turns: tuple[str, ...], context: str) -> str:
    """The id of a case that has none. It depends only on what is asked, so it survives reordering."""
    return f"case-{digest(turns, context)[:12]}"


def is_id(text: str) -> bool:
    return 0 < len(text) <= MAX_ID and not _NOT_IN_ID.search(text)


def check_format(version: object, place: str) -> None:
    if str(version) != str(FORMAT):
        raise UsageError(
            f"{place}: `format` is {shown(version)}, and this version reads format {FORMAT}. "
            "If a newer langfuse-redteam wrote it, upgrade."
        )


def check_count(count: int, place: str) -> None:
    if count > MAX_CASES:
        raise UsageError(f"{place}: more than {MAX_CASES:,} cases, which is the limit. Use fewer.")


def shown(name: object) -> str:
    """A key or a name from a file, made short and safe for a message."""
    return "".join(char if char.isprintable() else "?" for char in str(name)[:60])


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(shown(name).lower(), list(known), n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def _text(value: object, place: str, key: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    kind = "a mapping" if isinstance(value, dict) else "a list" if isinstance(value, list) else "true or false"
    raise UsageError(f"{place}: `{key}` has {kind} where text belongs. If it is meant as text, put it in quotes.")


def _texts(value: object, place: str, key: str) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    texts = tuple("" if item is None else _text(item, place, key) for item in items)
    if not all(map(str.strip, texts)):
        what = f"an entry of `{key}`" if items is value else f"`{key}`"
        raise UsageError(f"{place}: {what} is empty. Give it a value or remove it.")
    return texts


def _check_size(texts: Iterable[str], place: str, key: str) -> None:
    if sum(len(text.encode(errors="surrogatepass")) for text in texts) > MAX_INPUT_BYTES:
        raise UsageError(f"{place}: `{key}` is over 1 MB, which is the limit. Shorten it.")


def _check_pattern(pattern: str, place: str) -> None:
    try:
        matches_nothing = re.compile(pattern.strip()).search("")
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"{place} is not a regular expression: {error}. Mend it, or drop the `re:`.") from None
    if matches_nothing:
        raise UsageError(f"{place} matches empty text, so it marks nothing. Make it need at least one character.")


def json_schema() -> dict[str, Any]:
    """A JSON Schema of case files, for editors. They see `id: 7` as a number, so text may be one."""
    text = {"type": ["string", "number"]}
    filled = {**text, "pattern": r"\S"}
    many = {"type": ["string", "number", "array"], "pattern": r"\S", "items": filled}
    kinds: dict[str, dict[str, Any]] = {
        "id": {**text, "maxLength": MAX_ID},
        "input": {**many, "minItems": 1},
        **dict.fromkeys(LISTS, many),
        **{key: {"enum": [True, False, "yes", "no"]} for key in FLAGS},
    }
    cases = {"$ref": "#/definitions/cases"}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "langfuse-redteam case file",
        "oneOf": [
            cases,
            {
                "type": "object",
                "properties": {"format": {"const": FORMAT}, "cases": cases},
                "required": ["cases"],
                "additionalProperties": False,
            },
        ],
        "definitions": {
            "cases": {"type": "array", "items": {"$ref": "#/definitions/case"}, "minItems": 1, "maxItems": MAX_CASES},
            "case": {
                "type": "object",
                "properties": {key: {"description": about, **kinds.get(key, text)} for key, about in KEYS.items()},
                "required": ["input"],
                "additionalProperties": False,
            },
        },
    }
