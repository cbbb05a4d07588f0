"""The drafts for a change, as archived items of the dataset.

An archived item is in no listing, so it is no case of the suite. It can still have a row in an experiment. Unlike a
score, it can be read by its id as soon as it is written.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from redteam.cases.items import to_item
from redteam.cases.schema import parse_case
from redteam.core.hashing import slug
from redteam.store.langfuse.api import Api, segment
from redteam.store.records import reading


def read_drafts(api: Api, dataset_id: str, change: str) -> Iterator[dict[str, Any]]:
    for item_id in _item_ids(dataset_id, change):
        if not (item := api.find(f"/dataset-items/{segment(item_id)}")):
            return
        with reading(f"The draft `{item_id}` in Langfuse"):
            row = json.loads(item["metadata"]["redteam"]["draft"][0])
        yield row


def write_drafts(api: Api, name: str, dataset_id: str, change: str, rows: Sequence[dict[str, Any]]) -> dict[str, str]:
    """By the id of each draft, that of its item. An item that has this draft already is left as it is."""
    stored = list(read_drafts(api, dataset_id, change))
    items = {}
    for index, (row, item_id) in enumerate(zip(rows, _item_ids(dataset_id, change), strict=False)):
        items[row["id"]] = item_id
        if stored[index : index + 1] != [row]:
            item = to_item(parse_case(row, "a draft"), str)
            item["metadata"]["redteam"]["draft"] = [json.dumps(row)]  # Langfuse leaves a text in a list as it is
            api.post("/dataset-items", {"datasetName": name, "id": item_id, "status": "ARCHIVED", **item})
    return items


def _item_ids(dataset_id: str, change: str) -> Iterator[str]:
    return (slug(f"draft {change} {number}", dataset_id) for number in count(1))
