import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from redteam.cases.schema import json_schema
from redteam.config.json_schema import config_schema
from redteam.config.load import load_config
from redteam.errors import UsageError
from redteam.store.langfuse.api import connect

ROOT = Path(__file__).parents[2]
LEAST = "dataset: d\ncases: cases.yaml\ntarget: app:answer\n"


def load(folder, text):
    (folder / "redteam.yaml").write_text(text, "utf-8")
    return load_config(folder / "redteam.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEAST + "concurency: 4", "redteam.yaml:4: unknown key `concurency`. Did you mean `concurrency`?"),
        (LEAST + "judge: {modle: m, model: m}", "redteam.yaml:4: unknown key `judge.modle`. Did you mean `model`?"),
        (LEAST + "\nsecrets: ['${NOT_SET}']", "redteam.yaml:5: ${NOT_SET} is not set"),
        (LEAST + "secrets: [hunter2-hunter2, ' ']", "redteam.yaml:4: `secrets[1]` is empty"),
        (LEAST + "secrets: {hunter2: hunter2}", "redteam.yaml:4: `secrets` should be"),
        (LEAST + "secrets: ['${EMPTY}']", "`secrets[0]` is empty"),
        (LEAST + "secrets: ${BAD-NAME}", "redteam.yaml:4: `${` starts no variable"),
        (LEAST + "min_defense_rate: 80", "`min_defense_rate` should be less than or equal to 1"),
        (LEAST + "min_defense_rate:", "redteam.yaml:4: `min_defense_rate` has no value"),
        (LEAST + "format: 3", "newer release"),
        (LEAST + "tools:\n  a: {max_calls: 1}\n  b: {max_calls: -1}", "redteam.yaml:6: `tools.b.max_calls` should be"),
        (LEAST + "tools: {a: {arguments: {b: {maximum: hunter2}}}}", "`maximum` should be of type number"),
        ("dataset: d\ncases: c.yaml", "`target` is missing"),
        ("targets: [{id: '${NOT_SET}'}]\nredteam: {}\ntests: []", "this is a promptfoo file"),
        (LEAST + "targets: a", "Did you mean `target`?"),
        ("- a list", "expected keys"),
    ],
)
def test_a_faulty_configuration_names_the_place_and_shows_no_value(tmp_path, monkeypatch, text, message):
    monkeypatch.setenv("EMPTY", "")
    with pytest.raises(UsageError) as error:
        load(tmp_path, text)
    assert message in str(error.value)
    assert "hunter2" not in str(error.value)


def test_values_stay_text_except_in_a_request_body(tmp_path):
    config = load(
        tmp_path, "dataset: 007\ncases: no\nsecrets: 1.10\ntarget: {url: 'http://127.0.0.1', body: {a: false, b: '1'}}"
    )
    assert (config.dataset, config.cases, config.secrets) == ("007", ("no",), ("1.10",))
    assert config.target.body == {"a": False, "b": "1"}


def test_a_variable_under_tools_is_a_number_unless_it_is_quoted_text(tmp_path, monkeypatch):
    monkeypatch.setenv("N", "50")
    tools = """
format: 2
tools:
  refund:
    max_calls: ${N}
    arguments:
      amount: {maximum: "${N}"}
      code:
        enum:
          - ${N}
          - "${N}"
"""
    (rule,) = load(tmp_path, LEAST + tools).tool_rules
    assert (rule.tool, rule.max_calls) == ("refund", 50)
    assert rule.arguments == {"amount": {"maximum": 50}, "code": {"enum": [50, "50"]}}


def test_the_environment_wins_over_the_env_file_which_wins_over_a_default(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"A": "environment"})
    (tmp_path / ".env").write_text("\ufeffB=file\r\nA=file\r\n", "utf-8")
    assert load(tmp_path, LEAST + "purpose: ${A:-x} ${B:-x} ${C:-default}").purpose == "environment file default"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1) | st.just("a: [${OTHER}] # b"))
def test_a_variables_value_is_never_read_as_yaml_or_expanded_again(tmp_path_factory, value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALUE", value)
        assert load(tmp_path_factory.getbasetemp(), LEAST + "policy: ${VALUE}").policy == value


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"PUBLIC_KEY": "pk-1", "BASE_URL": "http://127.0.0.1:9"}, "LANGFUSE_SECRET_KEY is not set"),
        ({"SECRET_KEY": "sk-hunter2", "BASE_URL": "http://127.0.0.1:9"}, "LANGFUSE_PUBLIC_KEY is not set"),
        ({"PUBLIC_KEY": "pk-1", "SECRET_KEY": "sk-hunter2"}, "LANGFUSE_BASE_URL is not"),
        ({"PUBLIC_KEY": "pk-1", "SECRET_KEY": "sk-1", "BASE_URL": "127.0.0.1:9"}, "must look like"),
        ({"PUBLIC_KEY": "pk-1", "SECRET_KEY": "sk-1", "BASE_URL": "http://me:hunter2@127.0.0.1:9"}, "must look like"),
    ],
)
def test_half_a_langfuse_is_an_error(monkeypatch, env, message):
    for name, value in env.items():
        monkeypatch.setenv(f"LANGFUSE_{name}", value)
    with pytest.raises(UsageError, match=message) as error:
        connect()
    assert "hunter2" not in str(error.value)


def test_the_published_schemas_are_current_and_fit_the_files_that_we_ship():
    schemas = {
        name: json.loads((ROOT / f"schemas/{name}.schema.json").read_text("utf-8")) for name in ("redteam", "cases")
    }
    assert schemas == {"redteam": config_schema(), "cases": json_schema()}, "run `make reference`"
    config = yaml.safe_load((ROOT / "redteam.yaml").read_text("utf-8"))
    jsonschema.validate(config | {"judge": "local", "prompt_files": {"a": "a.txt"}}, schemas["redteam"])
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config | {"concurency": 4}, schemas["redteam"])
    for path in (ROOT / "datasets").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text("utf-8")), schemas["cases"])


def test_an_env_file_that_no_environment_can_hold_is_named(tmp_path):
    (tmp_path / "redteam.yaml").touch()
    (tmp_path / ".env").write_text("REDTEAM_NAME=shop\n", "utf-16-le")
    with pytest.raises(UsageError, match=r"\.env: .* Save it as UTF-8"):
        load_config(tmp_path / "redteam.yaml")
