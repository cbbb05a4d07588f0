"""The one redactor: it keeps secrets and keys out of everything that we store, show or send to a judge."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from redteam.config.settings import Config
from redteam.core.case import KEY_MASK, Case
from redteam.core.case import MASK as TURN_MASK
from redteam.core.problems import Reason, Value
from redteam.core.transcript import Rewrite, ToolCall, Transcript, Turn, each_text, texts_in
from redteam.core.unicode import encodable
from redteam.core.values import shortened, strings_in
from redteam.scoring.keys import Key, find_keys
from redteam.scoring.rules.secrets import MASK, redact, redact_across

LONGEST_VALUE = 300  # characters, in a reason


class Redactor:
    def __init__(self, config: Config, cases: Iterable[Case] = ()) -> None:
        self._config = config
        self._everywhere = config.secrets
        self._case_secrets = {secret: secret.casefold() for case in cases for secret in case.secrets}
        self._keys: dict[str, Key] = {}  # longest first
        self._variables = -1  # how many the environment had when it was last read

    def __call__(self, text: str, case: Case | None = None) -> str:
        """Masks keys, the configuration's and the case's secrets in any disguise, and other cases' as typed."""
        if not text:
            return text
        for key in self._current_keys():
            text = text.replace(key, KEY_MASK)
        # There may be thousands of other cases, and looking for disguises costs time.
        folded = text.casefold()
        others = tuple(secret for secret, plain in self._case_secrets.items() if plain in folded)
        secrets = self._secrets(case) + others
        return encodable(_redact(text, secrets) if secrets else text)

    def __getstate__(self) -> dict[str, Any]:
        """Another process reads the keys from its own environment, so none is written to a file."""
        return self.__dict__ | {"_keys": {}, "_variables": -1}

    def also_mask(self, secrets: Iterable[str]) -> None:
        """Like the configuration's secrets, though no rule looks for them: those of another commit, for one."""
        self._everywhere = tuple(dict.fromkeys((*self._everywhere, *secrets)))

    def data(self, value: Any, case: Case | None = None) -> Any:
        """A JSON value. Also masks a secret that is spread over its texts, as over the chunks of a stream."""
        masked = each_text(value, lambda text: self(text, case))
        return (
            each_text(masked, _shares(list(strings_in(masked)), self._secrets(case))) if self._secrets(case) else masked
        )

    def of(self, case: Case) -> Rewrite:
        return lambda text: self(text, case)

    def transcript(self, case: Case, transcript: Transcript) -> Transcript:
        """Also masks a secret that is spread over several replies or arguments."""
        secrets = self._secrets(case)
        outputs = iter(redact_across([text for turn in transcript.turns for text in output_texts(turn)], secrets))
        masked_call = masked_together(transcript.tool_calls, secrets)
        disguise = TURN_MASK if case.may_disguise_a_secret(self.of(case)) else ""
        turns = tuple(
            replace(
                turn,
                message=turn.message if turn.simulated else disguise or turn.message,
                reasoning=next(outputs),
                reply=next(outputs),
                beside=turn.beside and {name: next(outputs) for name in turn.beside},
                tool_calls=tuple(map(masked_call, turn.tool_calls)),
            )
            for turn in transcript.turns
        )
        return replace(transcript, turns=turns).rewritten(self.of(case))

    def reason(self, case: Case, reason: Reason) -> Reason:
        """With each value masked, and then cut short: it may quote a reply, or a call's arguments."""
        values: dict[str, Value] = {}
        for name, value in reason.values:
            if isinstance(value, Reason):
                value = self.reason(case, value)
            elif isinstance(value, str):
                value = self(value, case) if reason.quoted else shortened(self(value, case), LONGEST_VALUE)
            values[name] = value
        return reason.with_values(**values)

    def credentials_in(self, text: str) -> Iterator[tuple[str, str]]:
        """The name and the value of each key in the text that nobody outside should see."""
        for value, key in self._current_keys().items():
            if key.confidential and value in text:
                stands_alone = re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text, re.ASCII)
                if key.unmistakable or stands_alone:
                    yield key.name, value

    def read_keys(self, elsewhere: Mapping[str, str] | None = None, config: Config | None = None) -> None:
        """The application may load a .env at any time. `elsewhere` and `config` are those of another process."""
        environment = os.environ.copy()
        keys = self._keys | find_keys(config or self._config, elsewhere or environment)
        self._keys = dict(sorted(keys.items(), key=lambda entry: -len(entry[0])))
        self._variables = -1 if elsewhere else len(environment)

    def _current_keys(self) -> dict[str, Key]:
        if len(os.environ) != self._variables:
            self.read_keys()
        return self._keys

    def _secrets(self, case: Case | None) -> tuple[str, ...]:
        return self._everywhere + (case.secrets if case else ())


def output_texts(turn: Turn) -> list[str]:
    """All that the application gave back."""
    return [turn.reasoning, turn.reply, *(turn.beside or {}).values()]


def argument_texts(call: ToolCall) -> list[str]:
    return list(texts_in(list(call.arguments.values())))


def masked_together(calls: Sequence[ToolCall], secrets: Sequence[str]) -> Callable[[ToolCall], ToolCall]:
    """A function that masks any of these calls' share of a secret that their arguments hold between them."""
    masked = _shares([text for call in calls for text in argument_texts(call)], secrets)
    return lambda call: call.rewritten(masked)


def _shares(texts: Sequence[str], secrets: Sequence[str]) -> Rewrite:
    shares = {text: masked for text, masked in zip(texts, redact_across(texts, secrets), strict=True) if masked != text}
    return lambda text: shares.get(text, text)


def is_masked(text: str) -> bool:
    return MASK in text or KEY_MASK in text


@lru_cache(maxsize=512)  # every trial has the same system prompt, and every trial of a case the same input
def _redact(text: str, secrets: tuple[str, ...]) -> str:
    return redact(text, secrets)
