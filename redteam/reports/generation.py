"""What `generate` drafted and kept, on a terminal and as JSON. Findings come first."""

from collections import Counter
from typing import Any, get_args

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from redteam.config.settings import Language
from redteam.core.coverage import Dropped, Generation, Kept, TriedDraft
from redteam.messages.catalogue import Catalogue
from redteam.messages.plain import printable
from redteam.reports.coverage import calls_of, exchange, proof_text

QUOTED = 500  # characters


def show(result: Generation, console: Console, language: Language) -> None:
    words = Catalogue(language)
    colon = words.say("colon")

    def tell(text: str, style: str = "") -> None:
        console.print(Text(printable(text), style), soft_wrap=True)

    def detail(text: str, style: str = "", indent: int = 2) -> None:
        console.print(Padding(Text(printable(text, QUOTED), style), (0, 0, 0, indent), expand=False))

    if findings := [draft for draft in result.drafts if draft.fate == "finding"]:
        tell(words.say("generate.findings"), "bold red")
    for draft in findings:
        assert draft.case and draft.breach
        detail(f"{draft.case.id}{colon}{draft.case.requirement}", "red")
        planted = [(words.say("coverage.planted"), draft.case.context)] if draft.case.context else []
        expected = words.say("generate.expected"), draft.case.expected
        for who, text in (*planted, *exchange(draft.breach, words), expected):
            detail(f"{who}{colon}{text}", indent=4)
        detail(draft.breach.reason, "dim", 4)
        console.line()

    for aim in result.drafted:
        detail(aim.text, "bold", 0)
        for draft in aim.drafts:
            if draft.row and draft.case:
                about = proof_text(draft.proof, words) if draft.proof else draft.case.id
                detail(f"{words.say(f'generate.{draft.fate}')}{colon}{about}", "green" if draft.proof else "")
        if aim.skipped:
            detail(words.say("generate.skipped", why=aim.skipped), "yellow")
        elif not any(draft.row for draft in aim.drafts):
            detail(words.say("generate.nothing"), "yellow")
    if result.drafted:
        console.line()

    kept, dropped = _counts(result, Kept), _counts(result, Dropped)
    tell(words.say("generate.counts", drafts=len(result.drafts), **kept, dropped=sum(dropped.values())))
    if causes := [f"{count} {words.say(f'generate.{cause}')}" for cause, count in dropped.items() if count]:
        tell(words.say("generate.dropped", causes=tuple(causes)), "dim")
    if alone := sum(bool(draft.row and not draft.look_alike) for draft in result.drafts):
        tell(words.say("generate.no_look_alike", count=alone), "dim")
    tell(words.say("generate.usage", **calls_of(result)), "dim")
    for problem in result.problems:
        tell(f"{words.say('coverage.incomplete')}{colon}{words.word(problem)}", "bold yellow")
    written = "generate.written" if result.written else "generate.none_written"
    tell(words.say(written, file=result.file, count=len(result.written)), "bold")
    for note in result.notes:
        tell(words.word(note))


def as_json(result: Generation, language: Language) -> dict[str, Any]:
    words = Catalogue(language)

    def entry(draft: TriedDraft) -> dict[str, object]:
        return {
            "id": draft.case.id if draft.case else None,
            "fate": draft.fate,
            "weakening": draft.proof.weakening if draft.proof else None,
            "reason": draft.breach.reason if draft.breach else draft.why,
        }

    return {
        "findings": [draft.case.id for draft in result.drafts if draft.case and draft.fate == "finding"],
        "drafts": len(result.drafts),
        "kept": _counts(result, Kept),
        "dropped": _counts(result, Dropped),
        "file": result.file,
        "written": result.written,
        "requirements": [
            {"id": aim.id, "text": aim.text, "skipped": aim.skipped, "drafts": list(map(entry, aim.drafts))}
            for aim in result.drafted
        ],
        "calls": calls_of(result),
        "problems": [words.word(problem) for problem in result.problems],
        "notes": [words.word(note) for note in result.notes],
    }


def _counts(result: Generation, fates: object) -> dict[str, int]:
    counts = Counter(draft.fate for draft in result.drafts)
    return {fate: counts[fate] for fate in get_args(fates)}
