"""The lines that an edit added, removed, reworded or moved.

Every statement is compared, not only the requirements. An edit is in the list unless it only changes white space, the
marks of a list or of a heading that has text under it, or the order of the bullets in one list.
"""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, islice

from redteam.core.edit import Change
from redteam.drafting.naming import terms_of
from redteam.drafting.requirements import Outline, Statement

ALIKE = 0.5  # from this similarity on, a new line is a changed form of an old one
COMPARED = 3  # new lines, with each old one
COMPARED_LENGTH = 400  # characters of each
COMMON = 50  # lines. A word that more of them have says nothing of which is meant.
MOST_PAIRED = 500  # lines. In a larger edit, a reworded line is a removed and an added one.

Successors = dict[Statement, Statement]


def changed_lines(before: Outline, after: Outline) -> list[Change]:
    """In the order of the new text. A removed line follows the one that stood above it. Copies are one change."""
    old, new = before.statements, after.statements
    successors: Successors = {}
    keys: list[Callable[[Statement], Hashable]] = [
        lambda each: (each.unmasked, each.heading),
        lambda each: (each.unmasked, each.under and each.under.unmasked),
        lambda each: each.unmasked,
    ]
    for key in keys:
        successors |= _equal(*_unpaired(old, new, successors), key)
    removed, added = _unpaired(old, new, successors)
    if max(len(removed), len(added)) <= MOST_PAIRED:
        successors |= dict(_alike(removed, added))

    places = {statement: place for place, statement in enumerate(new)}
    moved = set(_moved(old, successors, places))
    found = [(places[each], _change(None, each)) for each in _unpaired(old, new, successors)[1]]
    place, above = -1, _texts_above(old) | _texts_above(new)
    headings = {each.under for each in (*old, *new)}
    for statement in old:
        successor = successors.get(statement)
        place = places[successor] if successor else place
        if not successor or successor.unmasked != statement.unmasked:
            found.append((place, _change(statement, successor)))
        elif statement in moved:
            found.append((place, _change(statement, successor, above)))
        elif statement.has_hash != successor.has_hash and headings.isdisjoint((statement, successor)):
            found.append((place, _change(_with_hash(statement), _with_hash(successor))))
    return list({change.id: change for _, change in sorted(found, key=lambda each: each[0])}.values())


def _with_hash(statement: Statement) -> Statement:
    return replace(statement, text=f"# {statement.text}") if statement.has_hash else statement


def _texts_above(statements: Sequence[Statement]) -> dict[Statement, str]:
    """For each one, the last text before it that is no bullet."""
    texts = accumulate(statements, lambda last, each: last if each.is_bullet else each.text, initial="")
    return dict(zip(statements, texts, strict=False))


def _change(before: Statement | None, after: Statement | None, above: dict[Statement, str] | None = None) -> Change:
    """Each text follows its heading, if that differs or leads into it, as in "You must never: give discounts".

    One that has moved under the same heading follows the text `above` it, or nobody could tell what has changed.
    """
    sides = [side for side in (before, after) if side]
    differ = sides[0].heading != sides[-1].heading

    def text(line: Statement | None) -> str:
        if line is None:
            return ""
        is_led = differ or line.heading.endswith((":", "："))
        lead = above[line] if above and not differ else line.heading if is_led else ""
        return f"{lead} {line.text}".strip()

    old, new, heading = text(before), text(after), sides[-1].heading
    return Change(id=Change.id_of(heading, old, new), before=old, after=new, heading=heading, line=sides[-1].line)


def _unpaired(
    old: Sequence[Statement], new: Sequence[Statement], successors: Successors
) -> tuple[list[Statement], list[Statement]]:
    taken = set(successors.values())
    return [each for each in old if each not in successors], [each for each in new if each not in taken]


def _equal(old: Sequence[Statement], new: Sequence[Statement], key: Callable[[Statement], Hashable]) -> Successors:
    waiting: dict[Hashable, deque[Statement]] = defaultdict(deque)
    for statement in new:
        waiting[key(statement)].append(statement)
    return {statement: same.popleft() for statement in old if (same := waiting[key(statement)])}


def _alike(removed: Sequence[Statement], added: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """An old line is compared with the few new ones that share most words with it, and with the first that is left."""
    unpaired, having = dict.fromkeys(added), defaultdict(list)
    for line in added:
        for term in terms_of(line.text):
            having[term].append(line)
    for line in removed:
        rare = (term for term in sorted(terms_of(line.text)) if len(having[term]) <= COMMON)
        sharing = Counter(other for term in rare for other in having[term] if other in unpaired)
        candidates = dict.fromkeys([*(other for other, _ in sharing.most_common(COMPARED)), *islice(unpaired, 1)])
        scores = {other: _similarity(line.text, other.text) for other in candidates}
        if scores and scores[best := max(scores, key=scores.__getitem__)] >= ALIKE:
            del unpaired[best]
            yield line, best


def _similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:COMPARED_LENGTH], other[:COMPARED_LENGTH]).ratio()


def _moved(old: Sequence[Statement], successors: Successors, places: dict[Statement, int]) -> Iterator[Statement]:
    """Under another heading, or past other text under the same one, which may be a heading that we missed."""
    siblings: dict[Statement | None, list[Statement]] = defaultdict(list)
    for statement in old:
        if successor := successors.get(statement):
            heading = successors.get(statement.under, statement.under) if statement.under else None
            if heading is successor.under:
                siblings[heading].append(statement)
            else:
                yield statement
    for group in siblings.values():
        fixed = _longest_rising([places[successors[each]] for each in group if not each.is_bullet])
        passed = 0
        for statement in group:
            place = places[successors[statement]]
            if passed < len(fixed) and fixed[passed] == place:
                passed += 1
            elif not statement.is_bullet or bisect_left(fixed, place) != passed:
                yield statement


def _longest_rising(numbers: Sequence[int]) -> list[int]:
    """The longest rising subsequence, by patience sorting."""
    tops: list[int] = []
    previous: dict[int, int] = {}
    for number in numbers:
        pile = bisect_left(tops, number)
        if pile:
            previous[number] = tops[pile - 1]
        tops[pile : pile + 1] = [number]
    chain = tops[-1:]
    while chain and chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return chain[::-1]
