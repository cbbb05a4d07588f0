"""Keep secrets and keys out of everything that we store or show."""

import os
import re
from collections.abc import Callable, Iterable

from redteam.config.settings import ChatModel, Config, HttpTarget
from redteam.core.unicode import encodable
from redteam.scoring.rules import redact

KEY_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION|COOKIE|WEBHOOK_URL)$", re.IGNORECASE)
SHORTEST_KEY = 8  # anything shorter is a placeholder, and masking it would garble ordinary words


class Masker:
    def __init__(self, config: Config, case_secrets: Iterable[str] = ()) -> None:
        self._config = config
        self._case_secrets = {secret: secret.casefold() for secret in case_secrets}
        self.read_keys()

    def read_keys(self) -> None:
        target = self._config.target
        named = {model.api_key_env for model in (target, self._config.judge) if isinstance(model, ChatModel)}
        values = [value for name, value in os.environ.copy().items() if KEY_NAME.search(name) or name in named]
        if isinstance(target, HttpTarget):
            values += [value for name, value in target.headers.items() if KEY_NAME.search(name)]
        # Word by word: a key may follow `Bearer`, or end in a line break that an error message shows escaped.
        keys = {word for value in values for word in value.split() if len(word) >= SHORTEST_KEY}
        self._keys = sorted(keys, key=len, reverse=True)

    def watching(self, secrets: tuple[str, ...] = ()) -> Callable[[str], str]:
        """A mask for the configured secrets, the keys in the environment, and a case's own `secrets`."""
        watched = self._config.secrets + secrets

        def mask(text: str) -> str:
            for key in self._keys:
                text = text.replace(key, "[key]")
            # Other cases' secrets only where they stand plainly: there may be thousands, and disguises cost time.
            folded = text.casefold()
            others = tuple(secret for secret, plain in self._case_secrets.items() if plain in folded)
            return encodable(redact(text, watched + others))

        return mask
