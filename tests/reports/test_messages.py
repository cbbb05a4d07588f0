"""The catalogue and the source agree. A message that is missing would otherwise fail only when it is needed."""

import ast
import re
from collections import Counter
from functools import cache
from itertools import chain
from pathlib import Path
from string import Formatter
from typing import get_args

from redteam.cases.techniques import BUILT_IN
from redteam.core.edit import ChangeStatus
from redteam.core.results import Outcome
from redteam.core.verdict import FINAL
from redteam.drafting.drafts import TECHNIQUES
from redteam.gate.decision import Result
from redteam.gate.findings import Status
from redteam.messages.catalogue import messages
from redteam.reports.entries import STATUSES
from redteam.scoring.rubrics import texts

PACKAGE = Path(__file__).parents[2] / "redteam"
MESSAGES = PACKAGE / "messages"
REASONS = {"Reason", "Doubt", "StandIn", "OtherVersion", "Unjudged", "Difference", "Limit", "Summary", "Blocked"}
SAYERS = {*REASONS, "say", "_say", "labelled"}  # their first argument is a code
FILE_NAME = re.compile(r"\.(yaml|html|json|py|md)$")


@cache
def modules():
    return [list(ast.walk(ast.parse(path.read_text("utf-8")))) for path in PACKAGE.rglob("*.py")]


def nodes():
    return chain.from_iterable(modules())


@cache
def templates():
    return "\n".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.html"))


def constants(node):
    """The texts that an expression can come to."""
    if isinstance(node, ast.IfExp):
        return constants(node.body) + constants(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def calls(names, module):
    for call in (node for node in module if isinstance(node, ast.Call) and node.args):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        if name in names:
            yield name, call


def sayings():
    """Each call that names a code, with the code. A module's own `say` may put a start before it: f"start.{code}"."""
    for module in modules():
        sources = [ast.unparse(call.args[0]) for _, call in calls(SAYERS, module)]
        starts = re.findall(r"f'(\w+\.)\{code\}'", " ".join(sources))
        for name, call in calls(SAYERS, module):
            for code in constants(call.args[0]):
                yield name, call, next((start + code for start in starts if start + code in messages()), code)


def literals():
    in_templates = re.findall(r"""(?=["']([\w.]+)["'])""", templates())
    return {text for node in nodes() for text in constants(node)} | set(in_templates)


def built(code, words):
    """Whether the source puts this code together, from a start like `status.` and a word that it has."""
    return any(found[1] in words for family in families() if (found := family.fullmatch(code)))


@cache
def families():
    starts = set(re.findall(r"""["']([a-z_]+\.)["']""", templates()))
    for node in nodes():
        if isinstance(node, ast.JoinedStr) and len(node.values) == 2:
            starts.update(constants(node.values[0]))
    return [re.compile(re.escape(start) + r"([\w-]+)") for start in starts]


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def shipped_names():
    """The codes of the vulnerabilities and techniques that a user can meet without naming one of their own."""
    names = {f"vulnerability.{name}" for name in texts()["vulnerabilities"]}
    names |= {f"technique.{name}" for name in (*BUILT_IN, *TECHNIQUES)}
    packs = "\n".join(path.read_text("utf-8") for path in (PACKAGE.parent / "datasets").rglob("*.yaml"))
    names |= {f"{key}.{name}" for key, name in re.findall(r"\b(vulnerability|technique): (\w+)", packs)}
    return names | {f"{name}.about" for name in names}


def test_each_message_stands_once_in_both_languages_with_the_same_placeholders():
    files = [path.read_text("utf-8") for path in MESSAGES.glob("*.yaml")]
    codes = Counter(code for text in files for code in re.findall(r"^([\w.-]+):", text, re.MULTILINE))
    assert [code for code, count in codes.items() if count > 1] == []
    assert [code for code, text in messages().items() if set(text) != {"en", "zh"}] == []
    assert [code for code, text in messages().items() if placeholders(text["en"]) != placeholders(text["zh"])] == []


def test_every_code_in_the_source_has_a_message():
    groups = {code.partition(".")[0] for code in messages() if "." in code}
    dotted = {text for text in literals() if re.fullmatch(r"\w+\.\w*[^\W_]", text) and text.partition(".")[0] in groups}
    used = {code for _, _, code in sayings()} | set(re.findall(r"""say\(["']([\w.]+)["'](?! ~)""", templates()))
    used |= {text for text in dotted if not FILE_NAME.search(text)} | shipped_names()
    assert sorted(used - set(messages())) == []


def test_every_code_that_is_put_together_has_a_message():
    rules = [constants(call.args[1]) for _, call in calls({"Standing"}, nodes()) if len(call.args) > 1]
    members = {
        ("count",): set(STATUSES) - {"removed"},
        ("status", "about"): {*STATUSES, *get_args(Status)},
        ("change",): get_args(ChangeStatus),
        ("decision", "advice", "meaning"): {*get_args(Result), "none"},
        ("outcome",): get_args(Outcome),
        ("kind",): FINAL,
    }
    codes = {f"{start}.{name}" for starts, names in members.items() for start in starts for name in names}
    codes |= {f"gate.why_{rule}" for rule in chain(*rules) if rule}
    assert sorted(codes - set(messages())) == []


def test_every_placeholder_is_given_a_value():
    lacking, listing = [], {call.args[0] for _, call in calls({"about"}, nodes())}
    for _, call, code in sayings():
        given = {keyword.arg for keyword in call.keywords} | ({"ids"} if call in listing else set())
        if code in messages() and None not in given and not placeholders(messages()[code]["en"]) <= given:
            lacking.append(code)
    assert lacking == []


def test_no_message_is_unused():
    only_in_stored_runs = {"run.look_alike", "run.look_alike_offered", "run.no_calls_listed"}
    words = literals() | shipped_names() | only_in_stored_runs | {f"LLM{number:02}" for number in range(1, 11)}
    words |= {f"{code}_one" for code in messages()}  # a plural's singular
    assert [code for code in messages() if code not in words and not built(code, words)] == []


def test_the_page_on_failed_checks_quotes_real_messages():
    page = (PACKAGE.parent / "docs" / "failed.md").read_text("utf-8")
    quotes = [
        quote for cell in re.findall(r"^\| (.*?) \|", page, re.MULTILINE) for quote in re.findall("“(.*?)”", cell)
    ]
    english = "\n".join(text["en"] for text in messages().values())
    assert len(quotes) > 20
    assert [quote for quote in quotes if quote not in english] == []
