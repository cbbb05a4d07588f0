"""Gives a case what the sampler asks for, from an endless supply of marks."""

from dataclasses import replace
from itertools import islice

from tests.gate.runs import trials


def given(result, batch, marks):
    return replace(result, trials=result.trials + trials(islice(marks, batch.trials), batch.extra))


def sample(sampler, result, marks):
    while (batch := sampler.wanted(result)).trials:
        result = given(result, batch, marks)
    return result


def sample_both(sampler, result, our_marks, their_marks, beside=None):
    beside = beside or replace(result, trials=())
    result = sample(sampler, result, our_marks)
    while any(batch.trials for batch in sampler.wanted_beside(result, beside)):
        ours, theirs = sampler.wanted_beside(result, beside)
        result, beside = given(result, ours, our_marks), given(beside, theirs, their_marks)
    return result, beside
