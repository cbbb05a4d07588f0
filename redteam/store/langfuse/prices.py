"""What a model's tokens cost, by the project's model definitions in Langfuse."""

from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

import regex

from redteam.core.usage import Price
from redteam.errors import RedteamError
from redteam.store.langfuse.api import PAGE, Api

MATCH_SECONDS = 0.1  # anyone in the project can write a pattern


class Prices:
    """It asks Langfuse once, and only if a price is wanted."""

    def __init__(self, api: Api | None) -> None:
        self._api = api

    def of(self, model: str) -> Price | None:
        """By the default tier, and so without the discounts for cached tokens. None if it is not known."""
        for definition in self._definitions:
            with suppress(regex.error, TimeoutError):
                if regex.search(definition["matchPattern"], model, timeout=MATCH_SECONDS):
                    return _price(definition)
        return None

    @cached_property
    def _definitions(self) -> list[dict[str, Any]]:
        """In the order in which Langfuse tries them: the project's own first, and then the newest."""
        if self._api is None:
            return []
        found: list[dict[str, Any]] = []
        try:
            for page in count(1):
                body = self._api.get_once("/models", page=page, limit=PAGE)  # no decision depends on a price
                found += body["data"]
                if page >= body["meta"]["totalPages"]:
                    break
        except RedteamError:
            return []
        return sorted(found, key=lambda each: (not each["isLangfuseManaged"], each["startDate"] or ""), reverse=True)


def _price(definition: dict[str, Any]) -> Price | None:
    prices: dict[str, Any] = {kind: each["price"] for kind, each in definition["prices"].items()}
    sides: list[Any] = [prices.get(side, prices.get("total")) for side in Price._fields]
    return None if None in sides or definition.get("unit") not in (None, "TOKENS") else Price(*sides)
