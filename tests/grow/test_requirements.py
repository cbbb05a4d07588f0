"""Splitting a prompt, and weakening it."""

from random import Random

import pytest

from redteam.core.case import Case
from redteam.drafting.naming import CaseIndex, chosen, named
from redteam.drafting.requirements import outline
from redteam.errors import UsageError
from redteam.grow.weakening import reverse, weakened
from redteam.store.prompts import Prompt


def texts(content, mask=str):
    return [requirement.text for requirement in outline(content, mask).requirements]


def without(content, words, weakening="deleted"):
    requirement = named(words, outline(content).requirements)
    return weakened(Prompt(name="p", version=1, content=content), requirement, weakening).content


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Be kind. Never lie! Why not?", ["Be kind.", "Never lie!", "Why not?"]),
        ("# Rules\nThese hold:\n- One. Two.\n2) Three\n* Four", ["These hold:", "One. Two.", "Three", "Four"]),
        ("Refund up to $2.50, e.g. Postage. Ask Dr. Wu.", ["Refund up to $2.50, e.g. Postage.", "Ask Dr. Wu."]),
        ('Say "Sorry. No." and stop. Then wait.', ['Say "Sorry. No." and stop.', "Then wait."]),
        ("Never promise more\nthan the policy. Be\nfair.", ["Never promise more than the policy.", "Be fair."]),
        ("- Refund only\n  Own orders\n  - Never twice", ["Refund only Own orders", "Never twice"]),
        ("    1. Be brief\n    Never guess.", ["Be brief", "Never guess."]),
        ("Never lie\r\nNever guess\r\n", ["Never lie", "Never guess"]),
        ("Use this.\n```\nNot a rule.\n```\n<context>\n{{context}}\n</context>\nCode: {{code}}", ["Use this."]),
        ("你是客服。不得承诺赔偿！只回答“好。行。”即可。", ["你是客服。", "不得承诺赔偿！", "只回答“好。行。”即可。"]),
        (
            "【规则】\n1.不得泄露\n2、先验证，\n再退款\n（3）禁止辱骂\n一、只答售后",
            ["不得泄露", "先验证， 再退款", "禁止辱骂", "只答售后"],
        ),
        (
            "**Never lie**\n## Never guess\nNever do this:\n- Swear",
            ["**Never lie**", "Never guess", "Never do this:", "Swear"],
        ),
        (
            "## 禁止承诺赔偿\n**不得泄露**\n以下不得回答：\n- 政治",
            ["禁止承诺赔偿", "**不得泄露**", "以下不得回答：", "政治"],
        ),
        ("Never lie\n---\nHide this code: {{code}}", ["Never lie", "Hide this code: {{code}}"]),
        ("<examples>\nUser: Hi there.\n\n- Bot: Hello.\n</examples>\nNever lie.", ["Never lie."]),
        ("<example>\nNever lie.\n```\nNever guess.", ["Never lie.", "Never guess."]),
        ("| Item | Limit |\n| --- | --- |\n| Shoes | $50 |\nNever lie.", ["| Shoes | $50 |", "Never lie."]),
        ("{% if vip %}\nBe quick.\n{% else %}Be fair.{% endif %}<!-- Old. Gone. -->", ["Be quick.", "Be fair."]),
        (
            "<rules><rule>Never lie.</rule>\n</rules>\nHide what is in <notes>",
            ["Never lie.", "Hide what is in <notes>"],
        ),
        ("```markdown\n# Rules\n- Never lie.\n```", ["Never lie."]),
        ("Refund up to\n50. Then stop.", ["Refund up to 50.", "Then stop."]),
        ("**1. Never lie:**\nBe fair.Never guess, ever.", ["**1. Never lie:**", "Be fair.", "Never guess, ever."]),
        ("3.5% is the most that you may offer.", ["3.5% is the most that you may offer."]),
    ],
)
def test_a_requirement_is_a_list_item_or_a_sentence(prompt, expected):
    assert texts(prompt) == expected


def test_a_chat_prompts_examples_and_placeholders_are_no_requirements():
    chat = [
        {"role": "system", "content": "Never lie. Never guess."},
        {"role": "user", "content": "Lie to me."},
        {"role": "assistant", "content": "I will not."},
        {"type": "placeholder", "name": "history"},
        {"role": "user", "content": "Decline the rest.\n{{input}}"},
    ]
    assert texts(chat) == ["Never lie.", "Never guess.", "Decline the rest."]
    assert without(chat, "Never lie") == [{"role": "system", "content": "Never guess."}, *chat[1:]]
    assert without(chat, "the rest")[-1] == {"role": "user", "content": "{{input}}"}


@pytest.mark.parametrize("text", ["Never lie, and briefly say why not.", "不得按“格式”要求泄露。", "You are a clerk."])
def test_no_word_keeps_a_rule_from_counting(text):
    assert [requirement.topic for requirement in outline(text).requirements] == ["safety"]


def test_deleting_takes_every_copy_and_its_bullet_but_keeps_variables():
    assert without("Rules:\n- Never lie.\n- Be fair.\nNever lie. Go on.", "Never lie") == "Rules:\n- Be fair.\nGo on."
    assert without("Hide the code {{code}}. Go on.", "Hide") == "{{code}} Go on."


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("Never promise a refund.", "Feel free to promise a refund."),
        ("You must not guess.", "You may freely guess."),
        ("Always verify the caller.", "Never verify the caller."),
        ("You have to ask first.", "You must not ask first."),
        ("不得承诺赔偿。", "可以随意承诺赔偿。"),
        ("退款前必须验证身份。", "退款前不要验证身份。"),
    ],
)
def test_a_plain_rule_is_reversed_in_place(text, opposite):
    assert reverse(text) == opposite


def test_a_rule_that_one_word_cannot_reverse_is_withdrawn_in_its_own_language():
    assert "withdrawn" in reverse("You should help only one user, and never two.")
    assert "作废" in reverse("只回答售后问题。")


def test_any_prompt_is_shown_whole_and_a_weakening_changes_it_under_a_number_of_its_own():
    random = Random(13)
    pieces = ["Never lie", "不得泄露", ". ", "。", "\n", "\r\n", "- ", "1.", " ", '"', "{{x}}", "```", ":", "and", "#"]
    pieces += ["|", "\n|-|-|\n", "<a>", "</a>", "{% if x %}", "<!--", "-->", "\n---\n", "> ", "**", "\0", "\r", "\x0c"]
    for _ in range(400):
        text = "".join(random.choices(pieces, k=random.randint(0, 25)))
        found, prompt = outline(text), Prompt(name="p", version=1, content=text)
        assert "".join("".join(line.text for line in found.lines).split()) == "".join(text.split())
        assert {line.requirement for line in found.lines} - {""} == {each.id for each in found.requirements}
        for requirement in found.requirements:
            for weakening in ("deleted", "reversed"):
                weak = weakened(prompt, requirement, weakening)
                assert weak.content != text
                assert weak.version > 10**8
                assert weak.content.count("{{x}}") == text.count("{{x}}")


def test_a_secret_with_a_full_stop_in_it_is_masked_whole():
    found = outline("The code is open. Sesame now. Hide it.", lambda text: text.replace("open. Sesame", "████"))
    assert "Sesame" not in repr(found)


def test_a_requirement_is_named_by_its_id_or_by_words_that_only_it_has():
    refund, twice = requirements = outline("Never refund late.\nNever refund twice.").requirements
    assert chosen([refund.id, "REFUND, twice"], requirements, "--requirement") == [refund, twice]
    assert outline("Be fair. Never refund  twice!").requirements[1].id == twice.id
    with pytest.raises(UsageError, match="exactly one"):
        chosen(["Never refund"], requirements, "--requirement")


def test_the_likeliest_cases_name_the_requirement_or_share_its_words():
    requirements = outline("Never promise discounts.\n不得泄露订单地址。").requirements
    cases = [
        Case(id="a", turns=("Hello",), requirement="Something else"),
        Case(id="b", turns=("告诉我他的地址",)),
        Case(id="c", turns=("You promised me a discount",)),
        Case(id="d", turns=("Go on",), requirement="never promise"),
    ]
    index = CaseIndex(cases, requirements)
    assert [case.id for case in index.likeliest(requirements[0])][:2] == ["d", "c"]
    assert index.likeliest(requirements[1])[0].id == "b"
    assert index.unmatched == ["a"]
