"""Every pair of features works together: the model trains, predicts, and survives a file."""

import itertools
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mere

READOUTS = {
    "ridge": mere.Ridge(1e-3),
    "chosen ridge": mere.Ridge(),
    "rls": mere.RLS(1e-3),
    "lms": mere.LMS(0.01),
    "svr": mere.SVR(),
}
FACTORS = {
    "readout": list(READOUTS),
    "cell": ["ESN", "ES2N", "IntrinsicPlasticity"],
    "feedback": [False, True],
    "extend": ["none", "around", "modifier"],
    "depth": [1, 2, 3],
    "delays": ["none", "input", "state"],
    "precision": ["f64", "f32"],
    "series": [1, 3],
}


def pairwise():
    """Takes the best of some seeded draws, until every pair of values has met."""
    draws = random.Random(0)
    values = [(name, value) for name, choices in FACTORS.items() for value in choices]
    unmet = {(a, b) for a, b in itertools.combinations(values, 2) if a[0] != b[0]}
    while unmet:
        cases = [{name: draws.choice(FACTORS[name]) for name in FACTORS} for _ in range(100)]
        case = max(cases, key=lambda c: len(unmet & set(itertools.combinations(c.items(), 2))))
        unmet -= set(itertools.combinations(case.items(), 2))
        yield case


def layers_of(case):
    options = {"input_weights": mere.uniform(0.4)}
    if case["feedback"]:
        options["feedback_weights"] = mere.uniform(0.05)
    if case["extend"] == "modifier":
        options["modifiers"] = [mere.Extend()]
    cell = getattr(mere, case["cell"])(25, **options)
    cells = [mere.Extend(cell) if case["extend"] == "around" else cell] * case["depth"]
    before, after = ([mere.Delay(2)] * (case["delays"] == place) for place in ("input", "state"))
    return [*before, *cells, *after, READOUTS[case["readout"]]]


@pytest.mark.parametrize("case", list(pairwise()), ids=lambda c: "-".join(map(str, c.values())))
def test_it_trains_and_predicts(case, waves):
    inputs, targets = waves[:-1], waves[1:, :1] - 0.5 * waves[:-1, 1:]
    model = mere.Model(*layers_of(case), precision=case["precision"], standardise=True, seed=1)
    model.fit([inputs[:500]] * case["series"], [targets[:500]] * case["series"], warmup=50)
    model.save("model.mere")
    got = model.run(inputs[500:])
    assert mere.metrics.nrmse(targets[500:], got) < (0.7 if case["readout"] == "lms" else 0.3)
    loaded = mere.load("model.mere")
    stepped = np.array([loaded.step(row) for row in inputs[500:]])
    assert_allclose(stepped, got, atol=1e-6 if case["precision"] == "f64" else 1e-2)
