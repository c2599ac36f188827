"""Conceptors and memory capacity, and their examples."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mere
from mere import conceptors

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_algebra_matches_the_reference(vector):
    v = vector("jl_conceptor_ops")
    a, b = conceptors.from_states(v.inputs, 3), conceptors.from_states(v.inputs_b, 3)
    for got, wanted in [
        (a, v.C_a),
        (conceptors.singular_values(a), v.singular_values_a),
        (conceptors.quota(a), v.quota_a),
        (conceptors.adapt(a, 2.5), v.adapted_a),
        (conceptors.not_(a), v.not_a),
        (conceptors.and_(a, b), v.a_and_b),
        (conceptors.or_(a, b), v.a_or_b),
        (conceptors.morph([a, b], [0.3, 0.7]), v.morphed),
    ]:
        assert_allclose(got, wanted, atol=1e-9)
    with pytest.raises(ValueError, match="must be 8 x 8, not 7 x 8"):
        conceptors.and_(a, b[1:])
    with pytest.raises(ValueError, match="3 weights need"):
        conceptors.morph([a, b], [1, 2, 3])


def test_stored_patterns_match_the_reference_and_survive_a_file(vector):
    v = vector("jl_conceptor_load")
    cell = mere.ESN(10, weights=v.W, input_weights=v.Win, bias=v.bias, initial_state=v.x0)
    loaded, stored = conceptors.store(
        mere.Model(cell), [v.inputs_b, v.inputs], [3, 10], warmup=15, start=v.x_start
    )
    assert_allclose(stored, [conceptors.adapt(v.C_b, 0.3), v.C_a], atol=1e-8)
    assert_allclose(conceptors.generate(loaded, stored[1], 25, discard=5), v.generated, atol=1e-8)

    conceptors.set_conceptor(loaded, stored[1]).save("model.mere")
    for model in (mere.load("model.mere"), mere.Model.from_json(loaded.to_json())):
        assert_allclose(model.forecast(30)[5:], v.generated, atol=1e-8)
    assert conceptors.attenuation(loaded, steps=25, discard=5) == pytest.approx(v.attenuation)
    best, attenuations = conceptors.compare_apertures(loaded, [0, 1], steps=25, discard=5)
    assert (best, list(attenuations)) == (1, pytest.approx([1, v.attenuation]))
    with pytest.raises(ValueError, match="must be 10 x 10"):
        conceptors.set_conceptor(loaded, np.eye(3))
    with pytest.raises(ValueError, match="warmup of 500"):
        conceptors.store(mere.Model(cell), v.inputs)


def test_filtering_equals_a_plain_fit(waves):
    inputs, targets = list(waves[:-1].T[..., None]), list(waves[1:].T[..., None])
    model = mere.Model(mere.ESN(12), mere.Ridge(1e-3, intercept=False))
    filters = conceptors.fit_filtered(model, inputs, targets)
    states = model.features(inputs)
    assert_allclose(filters, [conceptors.from_states(x, 1) for x in states], atol=1e-10)
    z = np.vstack([x @ c for x, c in zip(states, filters, strict=True)])
    weights = np.linalg.solve(z.T @ z + 1e-3 * np.eye(12), z.T @ np.vstack(targets))
    got = conceptors.filter_features(model, filters[1]).run(inputs[1])
    assert_allclose(got, z[600:] @ weights, atol=1e-8)


def test_memory_capacity_matches_the_reference(vector):
    v = vector("py_memory_capacity")
    cell = mere.ESN(11, weights=v.W, input_weights=v.Win, bias=v.bias)
    got = mere.memory_capacity(mere.Model(cell, mere.Ridge(1e-4)), 8, signal=v.inputs)
    assert_allclose(got, v.capacities, atol=1e-8)


def test_the_morphing_example_goes_between_and_beyond_its_sines(python):
    printed = python(str(EXAMPLES / "conceptor_morphing.py"), "plot.png")
    periods = {float(a): float(b) for a, b in re.findall(r"(\S+): period (\S+)", printed)}
    assert [periods[0], periods[1]] == pytest.approx([8.83, 9.83], abs=0.05)
    assert len(periods) == 9
    assert np.diff(list(periods.values())).min() > 0.1
    assert Path("plot.png").stat().st_size > 10_000


def test_the_capacity_example_reaches_the_published_figure(python):
    printed = python(str(EXAMPLES / "memory_capacity.py"), "plot.png")
    assert 48 <= float(re.match(r"linear cycle: (\S+)", printed)[1]) <= 50
    assert Path("plot.png").stat().st_size > 10_000
