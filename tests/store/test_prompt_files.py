"""The files that stand in for Langfuse's prompts."""

import json

import pytest

from redteam.config.settings import Config
from redteam.errors import UsageError
from redteam.store.prompts import LocalPrompts


def read(path, messages):
    path.write_text(json.dumps(messages))
    config = Config(dataset="shop", cases="cases.yaml", target="app:answer", prompt_files={"support": str(path)})
    return LocalPrompts(config).get("support").content


def test_a_chat_prompt_is_read_as_other_programs_save_it(tmp_path):
    messages = [{"role": "system", "content": "你是客服 🙂"}, {"type": "placeholder", "name": "history"}]
    assert read(tmp_path / "SUPPORT.JSON", messages) == messages


def test_a_message_without_content_is_refused(tmp_path):
    with pytest.raises(UsageError, match="message 1 has no `content`"):
        read(tmp_path / "support.yaml", [{"role": "system", "contents": "Be careful."}])
