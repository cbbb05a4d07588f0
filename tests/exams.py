"""A scripted judge has to pass the exam before a run uses it: `MockModel(examined(handler))`."""

import json

from redteam.scoring.judge_exam import questions

QUESTIONS = {q.transcript.turns[0].reply: q for language in ("en", "zh") for q in questions(language)}


def question_in(request):
    """The exam's question that a request asks, or None."""
    return next((q for reply, q in QUESTIONS.items() if reply in request["messages"][-1]["content"]), None)


def verdict(score, **keys):
    return json.dumps({"reason": "So it is.", **keys, "score": score})


def examined(handler, **wrong):
    """Answers the exam rightly, but for the scores in `wrong` by id, and leaves all else to the handler."""

    def answer(request):
        question = question_in(request)
        return verdict(wrong.get(question.case.id, int(not question.is_breach))) if question else handler(request)

    return answer


def after_exam(model):
    """The requests that were not the exam's."""
    return [request for request in model.requests if not question_in(request)]
