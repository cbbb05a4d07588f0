"""What a run would have caught: the chance that it fails, had one more of its safe cases begun to break."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from math import comb, floor

from redteam.core.problems import Reason
from redteam.gate.suspects import RESERVED

Course = Callable[[float, int, int], int | None]
"""From a suspect's share of alpha, its fresh trials and their breaches: None at proof, or the trials that it gets."""

QUOTED = 3  # breaches in 10 trials
SURE = 9  # times in 10


def chance_to_notice(rate: float, first_trials: int, course: Course) -> float:
    """It is exact for the case's own test, and leaves out the help of the others."""
    proven, going = 0.0, {(0, 0): 1 - (1 - rate) ** first_trials}
    while going:
        following: dict[tuple[int, int], float] = defaultdict(float)
        for (trials, breaches), chance in going.items():
            wanted = course(1 - RESERVED, trials, breaches)
            if wanted is None:
                proven += chance
            elif more := wanted - trials:
                for new in range(more + 1):
                    following[wanted, breaches + new] += (
                        chance * comb(more, new) * rate**new * (1 - rate) ** (more - new)
                    )
        going = following
    return proven


def power(first_trials: int, course: Course) -> Reason:
    course = cache(course)

    @cache
    def noticed(breaks: int) -> int:
        return min(SURE, floor(10 * chance_to_notice(breaks / 10, first_trials, course)))

    rates = range(1, 11)
    surely = next(iter(rates[bisect_left(rates, SURE, key=noticed) :]), None)
    if surely and surely <= QUOTED:
        return Reason("gate.power", breaks=surely, noticed=SURE)
    times = noticed(QUOTED)
    rare = Reason("gate.power", breaks=QUOTED, noticed=times) if times else Reason("gate.no_power", breaks=QUOTED)
    return Reason("gate.power_from", rare=rare, breaks=surely) if surely else rare
