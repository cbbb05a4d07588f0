"""Problems, notes and the reasons for verdicts, as codes with values. `reports/messages/` has their words."""

from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = "str | int | float | Reason | tuple[Value, ...]"


@dataclass(frozen=True, init=False)
class Reason:
    code: str
    values: tuple[tuple[str, Value], ...]

    def __init__(self, code: str, /, **values: Value) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", tuple(sorted(values.items())))

    @classmethod
    def quoting(cls, text: str) -> "Reason":
        """Words that are not ours: a judge's, or those of an error."""
        return cls("quote", text=text)

    @property
    def quoted(self) -> str:
        """Those words, or "" if the reason is one of ours."""
        return str(dict(self.values)["text"]) if self.code == "quote" else ""


def naming(code: str, ids: list[str] | list[Reason]) -> list[Reason]:
    """One reason that names these cases, or none if there are none."""
    return [Reason(code, ids=tuple(ids))] if ids else []
