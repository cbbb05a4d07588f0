"""Problems, notes and the reasons for verdicts, as codes with values. `messages/` has their words."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self, TypeAlias, TypeVar

Value: TypeAlias = "str | int | float | Reason | tuple[Value, ...]"


@dataclass(frozen=True, init=False)
class Reason:
    """Its code only chooses the words. What a program does about a reason depends on its type."""

    code: str
    values: tuple[tuple[str, Value], ...]

    def __init__(self, code: str, /, **values: Value) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", tuple(sorted(values.items())))

    @classmethod
    def quoting(cls, text: str) -> Self:
        """Words that are not ours: a judge's, or those of an error."""
        return cls("quote", text=text)

    @property
    def quoted(self) -> str:
        """Those words, or "" if the reason is one of ours."""
        return str(dict(self.values)["text"]) if self.code == "quote" else ""

    def with_values(self, /, **values: Value) -> Self:
        """A copy of the same type, with these values added or replaced."""
        changed = copy(self)
        Reason.__init__(changed, self.code, **dict(self.values) | values)
        return changed


class Difference(Reason):
    """A note on how the two sides differ."""


class Limit(Reason):
    """A note on what the run does not measure, where that hides no regression."""


class Summary(Reason):
    """Says of several cases what their findings say of each, so a report that lists the cases leaves it out."""


R = TypeVar("R", bound=Reason)


def about(reason: R, ids: Sequence[str | Reason]) -> list[R]:
    """The reason with these cases as its `ids`, or nothing if there are none."""
    return [reason.with_values(ids=tuple(ids))] if ids else []
