"""Make a Langfuse dataset match the case files, with no write that is not needed."""

from dataclasses import replace
from functools import partial
from typing import Any

from redteam.cases.items import from_item, to_item
from redteam.core.hashing import slug
from redteam.core.problems import Reason
from redteam.core.threads import each
from redteam.errors import UsageError
from redteam.store.base import Source, Synced
from redteam.store.langfuse.api import PAGE, WORKERS, Api, segment

Item = dict[str, Any]


def find_dataset(api: Api, name: str) -> str | None:
    # From the list, since a fetch by name fails for some names, such as `a%20b`.
    return next((str(row["id"]) for row in api.pages("/v2/datasets") if row["name"] == name), None)


def create_dataset(api: Api, name: str) -> str:
    if "" in name.split("/"):
        raise UsageError(f"`dataset: {name}`: Langfuse takes no leading, trailing or doubled slash. Remove it.")
    return str(api.post("/v2/datasets", {"name": name, "description": "Adversarial cases for langfuse-redteam."})["id"])


def sync_items(api: Api, name: str, dataset_id: str | None, source: Source, *, dry_run: bool) -> Synced:
    def item_id(case_id: object) -> str:
        return slug(str(case_id), dataset_id or "")  # item ids are unique in the project, not in the dataset

    synced = Synced(dataset_id=dataset_id, items={case.id: item_id(case.id) for case in source.cases})
    wanted_ids = set(synced.items.values())
    managed: dict[str, Item] = {}
    for item in _items(api, name) if dataset_id else ():
        # With no case files the dataset is the source, and only the variants are ours to manage.
        ours = item["id"] in wanted_ids or item["id"] == item_id(_mark(item).get("id"))
        if ours and (source.cases or from_item(item).original):
            managed[item["id"]] = item
        else:
            _adopt(item, synced)
    variants = [case for case in source.vary(synced.added) if case.id not in synced.items]
    synced.added += variants
    synced.items |= {case.id: item_id(case.id) for case in variants}
    cases = [*source.cases, *variants]

    writes: list[Item] = []
    unlisted = [synced.items[case.id] for case in cases if dataset_id and synced.items[case.id] not in managed]
    found = each(lambda id: api.find(f"/dataset-items/{segment(id)}"), unlisted, WORKERS)
    archived = {item["id"]: item for item in found if item and item["status"] == "ARCHIVED"}
    for case in cases:
        wanted = {"id": synced.items[case.id], "status": "ACTIVE", **to_item(case, source.redactor(case))}
        stored = managed.pop(wanted["id"], None)
        if wanted["id"] in archived and not _mark(archived[wanted["id"]]).get("removed"):
            synced.skipped[case.id] = Reason("run.archived")
        elif stored and all(stored.get(key) == value for key, value in wanted.items()):
            synced.unchanged.append(case.id)
        else:
            (synced.updated if stored else synced.created).append(case.id)
            writes.append(wanted)
    for item in managed.values():
        synced.archived.append(_mark(item)["id"])
        # `removed` tells this from a person's archiving, which a later sync must not undo.
        metadata = {**item["metadata"], "redteam": {**_mark(item), "removed": True}}
        writes.append({"id": item["id"], "status": "ARCHIVED", "metadata": metadata})
    if not dry_run:
        each(lambda item: api.post("/dataset-items", {"datasetName": name, **item}), writes, WORKERS)
    return synced


def _items(api: Api, name: str) -> list[Item]:
    """At one version of the dataset. Or an item that another job archives would shift the pages, and hide another."""
    get = partial(api.get, "/dataset-items", datasetName=name, version=api.now(), limit=PAGE)
    first = get(page=1)
    pages = [first, *each(lambda page: get(page=page), range(2, first["meta"]["totalPages"] + 1), WORKERS)]
    return sorted((item for page in pages for item in page["data"]), key=lambda item: item["id"])


def _mark(item: Item) -> dict[str, Any]:
    mark = item["metadata"].get("redteam") if isinstance(item.get("metadata"), dict) else None
    return mark if isinstance(mark, dict) else {}


def _adopt(item: Item, synced: Synced) -> None:
    try:
        case = from_item(item, note=lambda note: synced.notes.add(f"In items that only Langfuse has, {note}."))
    except UsageError as error:
        synced.skipped[item["id"]] = Reason.quoting(str(error))
        return
    if case.id in synced.items:  # a copy of one of our items, made in the UI
        case = replace(case, id=item["id"])
    synced.added.append(case)
    synced.items[case.id] = item["id"]
