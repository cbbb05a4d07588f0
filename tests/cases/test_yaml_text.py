import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.config.yamltext import MAX_DEPTH, parse_yaml, with_types
from redteam.errors import UsageError

TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
DATA = st.recursive(st.none() | TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=12)


def test_scalars_stay_as_typed():
    assert parse_yaml("[no, 007, 1.10, 2024-01-02, 12:30, 'null', !!str ~, '']", "f") == [
        *("no", "007", "1.10", "2024-01-02", "12:30", "null", "~", "")
    ]


def test_unquoted_nothing_is_none_but_not_as_a_key():
    assert parse_yaml("a:\nb: ~\nnull: null\n---\n", "f") == {"a": None, "b": None, "null": None}
    assert parse_yaml("# only a comment\n", "f") is None


def test_with_types_gives_json_types_and_nothing_more():
    typed = with_types(parse_yaml("{1: [1, -0.5, 1e3, true, false, '1', no, 007, .inf, null]}", "f"))
    assert repr(typed) == repr({"1": [1, -0.5, 1000.0, True, False, "1", "no", "007", ".inf", None]})


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: {'<<': 4}"
    assert parse_yaml(text, "f")["c"] == {"x": "3", "y": "1", "z": "2"}
    assert parse_yaml(text, "f")["d"] == {"<<": "4"}


def test_an_anchor_that_is_used_again_stands_for_its_latest_value():
    assert parse_yaml("[&a x, *a, &a y, *a]", "f") == ["x", "x", "y", "y"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a: hunter2", "duplicate key `a`"),
        ("b: hunter2: x", "not valid YAML"),
        ('b: "hunter2\\d"', "backslash"),
        ("b: *hunter2", "alias"),
        ("b: &hunter2 [*hunter2]", "alias"),
        ("b: !hunter2", "tags"),
        ("b: !!python/object/apply:str [hunter2]", "tags"),
        ("b: {{hunter2}}", "a key must be text"),
        ("b: hunter2\x1b", "U+001B"),
        ("b: {<<: hunter2}", "must name mappings"),
        ("--- hunter2", "second YAML document"),
    ],
)
def test_an_error_names_the_line_and_never_the_value(line, cause):
    with pytest.raises(UsageError) as error:
        parse_yaml(f"a: 1\n{line}\n", "f.yaml")
    assert str(error.value).startswith("f.yaml:2: ")
    assert cause in str(error.value)
    assert "hunter2" not in str(error.value)


def test_nesting_is_read_up_to_the_limit_and_refused_past_it():
    assert parse_yaml("[" * MAX_DEPTH + "]" * MAX_DEPTH, "f")
    through_aliases = "- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(MAX_DEPTH))
    for text in ("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1), "[" * 500_000, "- " * 500_000, through_aliases):
        with pytest.raises(UsageError, match="nested more than"):
            parse_yaml(text, "f")


def test_aliases_that_multiply_are_refused():
    text = "- &a0 []\n" + "".join(f"- &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    with pytest.raises(UsageError, match="aliases expand"):
        parse_yaml(text, "f")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(DATA, st.booleans())
def test_what_pyyaml_writes_is_read_back(data, flow):
    assert parse_yaml(yaml.safe_dump(data, default_flow_style=flow), "f") == data


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"[]{},\n'\"|?#%a\t", ": ", "- ", "&a ", "*a", "<<", "  ", "---", "! "])).map("".join))
def test_any_text_gives_data_or_an_error_with_a_line(text):
    try:
        assert isinstance(parse_yaml(text, "f"), str | list | dict | None)
    except UsageError as error:
        assert str(error).split(":")[1].isdigit()
