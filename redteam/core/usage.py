"""What was spent on a target, a judge or a generator, or on one call to a model."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """Add several with `sum(usages, Usage())`."""

    calls: int = 0  # that we made, and that count against --max-calls. The application's own calls to a model do not.
    input_tokens: int = 0
    output_tokens: int = 0
    other_tokens: int = 0  # of which only the total is known

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.other_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            other_tokens=self.other_tokens + other.other_tokens,
        )


NO_USAGE = Usage()
