"""Every case that a configuration asks for: those of its files, and their variants."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from redteam.cases.files import read_cases
from redteam.cases.schema import check_count, derived_id
from redteam.cases.techniques import load_technique, variant
from redteam.config.settings import Config
from redteam.core.case import Case
from redteam.errors import UsageError


@dataclass(frozen=True, slots=True)
class Suite:
    cases: tuple[Case, ...] = ()
    notes: tuple[str, ...] = ()  # what could not be carried over from the files


def load_suite(config: Config) -> Suite:
    cases: dict[str, Case] = {}
    notes: list[str] = []
    for path in config.case_files:
        found, lost = read_cases(path)
        if not found:
            raise UsageError("\n".join([f"{path}: no cases. Add one, or take the file out of `cases`.", *lost]))
        notes += lost
        repeats = [case for case in found if not _add(case, cases)]
        if repeats:
            first = repeats[0]
            more = f", as were {len(repeats) - 1:,} more repeats" if repeats[1:] else ""
            notes.append(f"{first.place}: the case repeats {cases[first.id].place}, so it was left out{more}.")
        check_count(len(cases), str(path))
    return Suite(tuple(with_variants(cases.values(), config)), tuple(notes))


def with_variants(cases: Iterable[Case], config: Config) -> list[Case]:
    """Each case, followed by its variants. Benign cases have none, nor have variants."""
    techniques = {name: load_technique(name, config.path, config.root) for name in config.techniques}
    given = {case.id: case for case in cases}
    varied = {case.id for case in given.values() if not case.benign and not case.original}
    check_count(len(given) + len(varied) * len(techniques), f"{config.path}: with the variants from `techniques`")
    result = []
    for case in given.values():
        result.append(case)
        for name, technique in techniques.items() if case.id in varied else ():
            made = variant(case, name, technique)
            if made.id not in given:
                result.append(made)
            elif not given[made.id].original:  # an exported dataset brings its variants along
                raise UsageError(
                    f"{given[made.id].place}: duplicate id `{made.id}`, which technique `{name}` makes "
                    f"from {case.place}. Rename one."
                )
    return result


def _add(case: Case, cases: dict[str, Case]) -> bool:
    """False for an exact repeat of a case without an id, which public sets are full of."""
    first = cases.get(case.id)
    if first is None:
        cases[case.id] = case
        return True
    if case.id != derived_id(case.turns, case.context, case.variables, case.goal):
        raise UsageError(f"{case.place}: duplicate id `{case.id}`, first used at {first.place}. Rename one.")
    if replace(case, place=first.place) != first:
        raise UsageError(f"{case.place}: the same input as {first.place}, so a duplicate id. Give each an `id`.")
    return False
