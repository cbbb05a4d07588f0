"""Ask the user's own model which lines of a prompt are no rules, such as titles and wishes about tone."""

from collections.abc import Sequence

from redteam.core.calls import StoppedError
from redteam.core.coverage import Requirement
from redteam.core.hashing import digest
from redteam.drafting.generator import Generator, GeneratorError, json_values
from redteam.drafting.requirements import outline
from redteam.drafting.wording import wording
from redteam.store.log import RunLog

LONGEST_REASON = 200  # characters


def non_rules(generator: Generator, requirements: Sequence[Requirement], log: RunLog) -> dict[str, str]:
    """The model's reason for each, by its id. Raises GeneratorError, also if it leaves out a rule that we put in."""
    told, own = wording("non_rules"), {requirement.id for requirement in requirements}
    controls = [each for each in outline(told["controls"]).requirements if each.id not in own]
    lines = sorted([*requirements, *controls], key=lambda line: line.id)  # so that no control stands out by its place
    material = {"lines": [{"id": line.id, "under": line.heading, "text": line.text} for line in lines]}
    key = f"non-rules {digest(generator.model, told, material)}"
    if not log.notes(key):
        try:
            log.note(key, generator.answer("non-rules", told["task"], material, key, _reasons))
        except StoppedError as error:
            raise GeneratorError(str(error)) from None
    reasons: dict[str, str] = log.notes(key)[0]
    if missed := [control.text for control in controls if control.id in reasons]:
        raise GeneratorError(f"it took a rule of our test for none: “{missed[0]}”")
    return reasons


def _reasons(text: str) -> dict[str, str]:
    for value in json_values(text):
        if isinstance(given := value.get("not_rules"), dict):
            return {name: why.strip()[:LONGEST_REASON] for name, why in given.items() if isinstance(why, str)}
    raise ValueError("it has no JSON with not_rules")
