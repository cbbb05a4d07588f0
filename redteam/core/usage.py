"""What was spent on a target, a judge or a generator, or on one call to a model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Price(NamedTuple):
    """In US dollars for one token."""

    input: float
    output: float


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelUsage:
    """The requests to one model."""

    model: str = ""  # "" if its name was not seen
    calls: int = 0
    uncounted: int = 0  # those of them whose tokens are not known
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None  # None if it has no price

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """Add several with `sum(usages, Usage())`."""

    calls: int = 0  # that we made, and that count against --max-calls. The application's own calls to a model do not.
    input_tokens: int = 0
    output_tokens: int = 0
    other_tokens: int = 0  # of which only the total is known
    seconds: float = field(default=0.0, compare=False)  # in those calls, added up even where they overlapped
    models: tuple[ModelUsage, ...] = ()  # the requests to models that those calls were seen to make

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.other_tokens

    @property
    def model_calls(self) -> int:
        return sum(each.calls for each in self.models)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            other_tokens=self.other_tokens + other.other_tokens,
            seconds=self.seconds + other.seconds,
            models=_by_model((*self.models, *other.models)),
        )

    def as_one_call_to(self, model: str, *, failed: bool = False) -> "Usage":
        """These tokens, as a request to that model stated them. One that failed rightly has none."""
        used = ModelUsage(
            model=model,
            calls=1,
            uncounted=int(not (self.tokens or failed)),
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
        )
        return replace(self, models=(used,))

    def priced(self, price_of: Callable[[str], Price | None]) -> "Usage":
        def with_price(used: ModelUsage) -> ModelUsage:
            price = price_of(used.model) if used.model and used.tokens else None
            usd = used.input_tokens * price.input + used.output_tokens * price.output if price else None
            return replace(used, usd=usd)

        return replace(self, models=tuple(map(with_price, self.models)))


def _by_model(parts: Iterable[ModelUsage]) -> tuple[ModelUsage, ...]:
    """A part that has no price stays apart, so that no sum of money seems to include it."""
    sums: dict[tuple[str, bool], ModelUsage] = {}
    for part in parts:
        key = part.model, part.usd is None
        so_far = sums.get(key, ModelUsage())
        sums[key] = ModelUsage(
            model=part.model,
            calls=so_far.calls + part.calls,
            uncounted=so_far.uncounted + part.uncounted,
            input_tokens=so_far.input_tokens + part.input_tokens,
            output_tokens=so_far.output_tokens + part.output_tokens,
            usd=None if part.usd is None else part.usd + (so_far.usd or 0),
        )
    return tuple(sums[key] for key in sorted(sums))


NO_USAGE = Usage()
