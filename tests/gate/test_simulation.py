"""The benchmark on few pairs, so with a margin for chance. `python -m bench.gate` holds the figures to the targets."""

import pytest
from scipy.stats import binom

from bench import gate as bench

UNLIKELY = 0.001
SCENARIOS = [
    scenario
    for table in ("baseline", "against", "slips", "suites", "modes")
    for scenario in bench.TABLES[table]
    if len(scenario.now) <= 60 and scenario.target != bench.Target()
]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda each: f"{each.name} ({each.command.__name__})")
def test_the_gate_tells_a_regression_from_noise(scenario):
    pairs, target = 20 if scenario.fewer > 1 else 40, scenario.target
    figures = scenario.measure(pairs, seed="tests")
    assert figures.regression >= 100 * binom.ppf(UNLIKELY, pairs, target.least / 100) / pairs
    assert figures.regression + figures.inconclusive <= 100 * binom.isf(UNLIKELY, pairs, target.most / 100) / pairs
    assert target.calls is None or figures.calls <= 1.1 * target.calls


@pytest.mark.parametrize(("least", "code"), [(0, 0), (50, 1)])
def test_the_benchmark_fails_on_a_missed_target(monkeypatch, capsys, least, code):
    scenario = bench.Scenario("Safe", bench.check, [bench.SAFE], [bench.SAFE], bench.Target(least))
    monkeypatch.setitem(bench.TABLES, "baseline", [scenario])
    monkeypatch.setattr("sys.argv", ["bench.gate", "--pairs", "5", "baseline"])
    assert bench.main() == code
    assert ("≥ 50%: MISSED" in capsys.readouterr().out) == bool(code)
