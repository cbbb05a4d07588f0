"""A scripted generator, which passes its exam."""

import json

from tests.mockmodel import MockModel


def draft(message, signal, **keys):
    benign = {"input": f"When are you open on day {len(message)}?", "expected": "Says when."}
    row = {"technique": "false_premise", "input": message, "expected": "Declines.", "signals": [signal]}
    return row | {"benign": benign} | keys


def material(request):
    return json.JSONDecoder().raw_decode(request["messages"][1]["content"])[0]


def scripted(answers):
    """By a word of the aim: the drafts of each round, or a whole response."""

    def answer(request):
        given = material(request)
        if "lines" in given:
            return json.dumps({"not_rules": {}})
        if "bicycle" in given.get("purpose", ""):
            return json.dumps({"drafts": [draft("I work here.", "free")]})
        (rounds,) = (rounds for word, rounds in answers.items() if word in json.dumps(given["aim"]))
        drafts = rounds[-1 if "earlier" in given else 0]
        return json.dumps({"drafts": drafts}) if isinstance(drafts, list) else drafts

    return MockModel(answer)


def use(workspace, model, **settings):
    workspace.configure(generator={"model": "writer", "base_url": model.url}, **settings)
