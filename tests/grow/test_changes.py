"""Telling what an edit changed."""

from random import Random

import pytest

from redteam.drafting.changes import changed_lines
from redteam.drafting.requirements import outline

PROMPT = """\
# Shop
You help customers. Refund up to
50. Ask a manager for more.

## Guests
You must never:
- give discounts
- swear
  - not even in jest

You may:
- track orders

1. Verify the caller.
2. Refund.

| Item | Limit |
| --- | --- |
| Shoes | 50 |

{% if vip %}
Offer a voucher.
{% endif %}
<!-- Checked by legal. -->
<examples>
User: Hello. Bot: Hi.
</examples>
```json
{"ok": true}
```
一、禁止事项
1、泄露地址
二、允许事项
1、查询订单
"""


def changes(before, after, mask=str):
    return changed_lines(outline(before, mask), outline(after, mask))


def told(before, after):
    return [(change.before, change.after) for change in changes(before, after)]


def moving(line, below, text=PROMPT):
    return text.replace(f"{line}\n", "").replace(f"{below}\n", f"{below}\n{line}\n")


def test_an_edit_is_its_removed_reworded_and_added_lines():
    before = "Never do this:\n- Guess.\n- Refund above $50.\n- Swear at\n  users."
    after = "Always do this:\n- Swear at users.\n- Refund above $5.0.\n- Offer 50% off."
    assert told(before, after) == [
        ("Never do this:", "Always do this:"),
        ("Never do this: Guess.", ""),
        ("Never do this: Refund above $50.", "Always do this: Refund above $5.0."),
        ("", "Always do this: Offer 50% off."),
    ]


def test_a_line_under_another_heading_has_moved_and_names_both_places():
    [change] = changes(PROMPT, moving("- give discounts", "You may:"))
    assert change.before == "Shop > Guests > You must never: give discounts"
    assert (change.line, change.after) == (11, "Shop > Guests > You may: give discounts")


@pytest.mark.parametrize(
    ("before", "line", "below", "text"),
    [
        (PROMPT, "1、泄露地址", "二、允许事项", "泄露地址"),
        (PROMPT, "Offer a voucher.", "{% endif %}", "Offer a voucher."),
        (PROMPT, "  - not even in jest", "- give discounts", "not even in jest"),
        ("These are banned.\n- lie\nThese are fine.\n- joke\n", "- joke", "- lie", "joke"),
        ("# Staff\n## May\n- refund\n# Guests\n## May\n- look\n", "- refund", "- look", "refund"),
        ("Verify.\nLook it up.\nRefund.\n", "Verify.", "Refund.", "Verify."),
    ],
)
def test_a_move_is_seen_whatever_form_the_heading_has(before, line, below, text):
    [(was, now)] = told(before, moving(line, below, before))
    assert (was.endswith(text), now.endswith(text), was != now) == (True, True, True)


def test_layout_and_the_order_of_one_lists_bullets_are_no_change():
    after = moving("- give discounts", "  - not even in jest").replace("- ", "* ", 3).replace("to\n50", "to 50")
    assert told(PROMPT, after.replace("\n", "\r\n")) == []


def test_a_rule_that_is_commented_out_has_changed_but_a_title_that_gets_a_mark_has_not():
    live, off = "Be kind.\nNever refund over $50.", "Be kind.\n# Never refund over $50."
    assert told(live, off) == [("Never refund over $50.", "# Never refund over $50.")]
    assert told(off, live) == [("# Never refund over $50.", "Never refund over $50.")]
    assert told("Rules:\n- Be kind.", "## Rules:\n- Be kind.") == []


def test_a_new_step_does_not_change_those_that_it_renumbers():
    assert told("1. Greet\n2. Refund", "1. Greet\n2. Verify\n3. Refund") == [("", "Verify")]


def test_a_messages_role_and_a_masked_secret_are_compared_too():
    system, user = ([{"role": role, "content": "Never lie."}] for role in ("system", "user"))
    assert changes(system, user)
    [change] = changes("Hide A1.", "Hide B2.", lambda text: text.replace("A1", "████").replace("B2", "████"))
    assert change.before == change.after == "Hide ████."


def test_no_inserted_or_deleted_word_escapes_wherever_it_stands():
    random, lines = Random(20), PROMPT.splitlines()
    for _ in range(300):
        before = "\n".join(random.choices(lines, k=random.randint(1, 20)))
        place, word = random.randint(0, len(before)), random.choice(["xyzzy", "龘", "\u200b", "%"])
        after = before[:place] + word + before[place:]
        assert any(word in c.after for c in changes(before, after)), after
        assert any(word in c.before for c in changes(after, before)), after
        assert changes(after, after) == []
