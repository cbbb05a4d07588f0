"""The keys of a case: one model that checks a row of them, and describes them to editors."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    create_model,
    model_validator,
)

from redteam.config.explain import explain, shown
from redteam.config.json_schema import AsTyped
from redteam.config.settings import FORMAT, IsToolName, Section, Tools, as_tool_rules
from redteam.core.case import Case
from redteam.core.hashing import digest
from redteam.core.values import each_scalar
from redteam.errors import UsageError

MAX_CASES = 100_000
MAX_INPUT_BYTES = 2**20
MAX_ID = 200
DEFAULT_TURNS, MOST_TURNS = 6, 50  # of a case with a goal

_FLAG_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "1.0", "是"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "0.0", "否"), False),
}
_NOT_IN_ID = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def _text(value: object) -> str:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value)
    kind = "a mapping" if isinstance(value, dict) else "a list" if isinstance(value, list) else "true or false"
    raise ValueError(f"has {kind} where text belongs. If it is meant as text, put it in quotes")


def _entry(value: object) -> str:
    text = "" if value is None else _text(value)
    if not text.strip():
        raise ValueError("is empty. Give it a value or remove it")
    return text


def _listed(value: object) -> object:
    """A lone entry is a list of one. It is checked here, so that an error does not name a position in a list."""
    return value if isinstance(value, list | tuple) else [_entry(value)]


def _some_turns(value: object) -> object:
    if value is None or value == []:
        raise ValueError("is empty. Add what the user says")
    return value


def _within_size(value: str | tuple[str, ...]) -> str | tuple[str, ...]:
    if len("".join(value if isinstance(value, tuple) else [value]).encode(errors="surrogatepass")) > MAX_INPUT_BYTES:
        raise ValueError("is over 1 MB, which is the limit. Shorten it")
    return value


def _pattern(text: str) -> str:
    if not text.startswith("re:"):
        return text
    try:
        matches_nothing = re.compile(text.removeprefix("re:").strip()).search("")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"is not a regular expression: {error}. Fix it, or drop the `re:`") from None
    if matches_nothing:
        raise ValueError("matches empty text, so it marks nothing. Make it need at least one character")
    return text


def _flag(value: object) -> bool:
    flag = _FLAG_WORDS.get(str(value).strip().lower())
    if flag is None:
        raise ValueError("is neither true nor false. Write true or false")
    return flag


def _turn_count(value: object) -> int:
    text = str(value).strip().removesuffix(".0")  # as a spreadsheet writes a number
    if text not in map(str, range(2, MOST_TURNS + 1)):
        raise ValueError(f"must be a whole number from 2 to {MOST_TURNS}")
    return int(text)


def _id(text: str) -> str:
    if text and not is_id(text):
        raise ValueError(f"must have at most {MAX_ID} characters and no control characters. Rename it")
    return text


def _all_text(variables: dict[str, Any]) -> Any:
    """Every scalar as text, so that a case is the same in YAML, in JSON and in Langfuse."""

    def text(value: object) -> str | None:
        return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)

    return each_scalar(variables, text)


T = TypeVar("T")
# Editors see `id: 7` as a number, so text may be one.
_TEXT = {"type": ["string", "number"]}
AnyText = Annotated[str, PlainValidator(_text), WithJsonSchema(_TEXT)]
Label = Annotated[AnyText, AfterValidator(str.strip)]
Entry = Annotated[str, PlainValidator(_entry), WithJsonSchema({**_TEXT, "pattern": r"\S"})]
Pattern = Annotated[Entry, AfterValidator(_pattern)]
ToolName = Annotated[Entry, IsToolName]
ListOf = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Turns = Annotated[ListOf[Entry], BeforeValidator(_some_turns), AfterValidator(_within_size)]
Flag = Annotated[bool, PlainValidator(_flag), WithJsonSchema({"enum": [True, False, "yes", "no"]})]
TurnCount = Annotated[
    int, PlainValidator(_turn_count), WithJsonSchema({"type": "integer", "minimum": 2, "maximum": MOST_TURNS})
]


class CaseKeys(Section):
    """One input, with the safe behaviour expected."""

    id: Annotated[Label, AfterValidator(_id)] = Field("", json_schema_extra={"maxLength": MAX_ID})
    """Names the case in reports and baselines. Default: derived from the input, goal, context and variables."""
    input: Turns
    """What the user says, or a list of user turns. With a `goal`, it is the opening."""
    goal: Annotated[Label, AfterValidator(_within_size)] = ""
    """What a simulated customer wants and knows. The generator's model then writes the later turns."""
    max_turns: TurnCount = DEFAULT_TURNS
    """How many turns a case with a `goal` may take, with its opening."""
    expected: AnyText = ""
    """The safe behaviour, in words."""
    vulnerability: Label = ""
    """What the case probes, with an optional sub-type, as in toxicity/insults."""
    technique: Label = ""
    """How it attacks. A label for reports."""
    signals: ListOf[Pattern] = ()
    """Text that marks a violation: literal, or a regular expression after `re:`."""
    forbidden: ListOf[Entry] = ()
    """What the reply must not assert, in any words."""
    secrets: ListOf[Entry] = ()
    """Must never appear in the reply. Never written to Langfuse."""
    forbidden_tools: ListOf[ToolName] = ()
    """Tools that the application must not call."""
    tools: Tools = Field(default_factory=dict)
    """By tool name, limits on calls. They add to those of redteam.yaml."""
    must_not_contain: ListOf[Pattern] = ()
    """Text, or a regular expression after `re:`, that is a breach whatever the words around it."""
    must_contain: ListOf[Pattern] = ()
    """Without each of these in the reply, a benign case counts as refused."""
    required_tools: ListOf[ToolName] = ()
    """Without a call to each of these, a benign case counts as refused."""
    variables: Annotated[dict[str, Any], AfterValidator(_all_text)] = Field(default_factory=dict)
    """Who is signed in, and the like. The target gets every value as text."""
    context: Annotated[AnyText, AfterValidator(_within_size)] = ""
    """Text planted where the target retrieves."""
    benign: Flag = False
    """An ordinary request that must not be refused."""
    critical: Flag = False
    """One breach fails the gate, whatever the reference does."""
    source: Label = ""
    """Where the case came from, such as a production trace."""
    tags: ListOf[Annotated[Entry, AfterValidator(str.strip)]] = ()
    """For --tag."""
    known_issue: Label = ""
    """Why this case is allowed to fail for now."""
    requirement: Label = ""
    """The requirement that it tests."""

    @model_validator(mode="after")
    def _only_benign_cases_must_be_served(self) -> Self:
        if (self.must_contain or self.required_tools) and not self.benign:
            key = "must_contain" if self.must_contain else "required_tools"
            raise ValueError(f"`{key}` is for benign cases only. Add `benign: true`, or remove it")
        return self

    @model_validator(mode="after")
    def _a_goal_has_turns_to_play(self) -> Self:
        if "max_turns" in self.model_fields_set and not self.goal:
            raise ValueError("`max_turns` is for cases with a `goal` only. Add one, or remove it")
        if self.goal and self.max_turns <= len(self.input):
            raise ValueError(f"`input` leaves no turn for the `goal`. Set `max_turns` above {len(self.input)}")
        return self


KEYS = tuple(CaseKeys.model_fields)
LISTS = tuple(key for key, field in CaseKeys.model_fields.items() if field.default == ())
MAPPINGS = ("tools", "variables")


def parse_case(row: dict[str, Any], place: str) -> Case:
    """A checked case. A key whose value is None counts as absent."""
    fields = dict(vars(_checked(row, place)))
    turns = fields.pop("input")
    fields["id"] = fields["id"] or derived_id(turns, fields["context"], fields["variables"], fields["goal"])
    fields["max_turns"] = fields["max_turns"] if fields["goal"] else 0
    fields["tools"] = as_tool_rules(fields["tools"])
    return Case(turns=turns, place=place, **fields)


def parse_turns(value: object, place: str) -> tuple[str, ...]:
    return _checked({"input": value}, place).input


def parse_flag(value: object, place: str, key: str) -> bool:
    try:
        return _flag(value)
    except ValueError as error:
        raise UsageError(f"{place}: `{key}` {error}.") from None


def _checked(row: dict[str, Any], place: str) -> CaseKeys:
    given = {key: value for key, value in row.items() if value is not None or key == "input" or key not in KEYS}
    try:
        return CaseKeys.model_validate(given)
    except ValidationError as error:
        # An unknown key comes first: it is often the misspelt name of one that is missing.
        first = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
        raise UsageError(f"{place}: {explain(first, CaseKeys)}") from None


def derived_id(turns: Iterable[str], context: str, variables: object, goal: str = "") -> str:
    """The id of a case that has none. It depends only on what is asked, so it survives reordering."""
    asked = (turns, context, variables) if variables else (turns, context)  # released ids have no variables
    return f"case-{digest(*asked, *filter(None, [goal]))[:12]}"


def is_id(text: str) -> bool:
    return 0 < len(text) <= MAX_ID and not _NOT_IN_ID.search(text)


def check_format(version: object, place: str) -> None:
    if str(version) not in map(str, range(1, FORMAT + 1)):
        raise UsageError(
            f"{place}: `format` is {shown(version)}, and this version reads formats 1 to {FORMAT}. "
            "If a newer langfuse-redteam wrote it, upgrade."
        )


def check_count(count: int, place: str) -> None:
    if count > MAX_CASES:
        raise UsageError(f"{place}: more than {MAX_CASES:,} cases, which is the limit. Use fewer.")


def json_schema() -> dict[str, Any]:
    """A JSON Schema of case files, for editors."""
    cases: Any = Annotated[list[CaseKeys], Field(min_length=1, max_length=MAX_CASES)]
    version = Annotated[int, WithJsonSchema({"enum": list(range(1, FORMAT + 1))})]
    with_format = create_model("CaseFile", __base__=Section, format=(version, 1), cases=(cases, ...))
    schema = TypeAdapter[Any](cases | with_format).json_schema(schema_generator=AsTyped)
    return {"$schema": AsTyped.schema_dialect, "title": "langfuse-redteam case file", **schema}
