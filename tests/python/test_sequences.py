"""Classifier and SequenceRegressor, alone and among scikit-learn's tools."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mere


@parametrize_with_checks([mere.Classifier(30), mere.SequenceRegressor(100)])
def test_estimator_checks(estimator, check):
    check(estimator)


def waves(count, seed=0, noise=0.1):
    random = np.random.default_rng(seed)
    kinds = np.arange(count) % 3
    phases = np.outer(0.3 + 0.4 * kinds, range(30)) + random.uniform(0, 7, (count, 1))
    return np.sin(phases) + random.normal(0, noise, phases.shape), kinds


@pytest.mark.parametrize("names", [[10, -3, 2], ["10", "9", "é"], [4.0, 1.0, -1.0]])
def test_any_labels_survive_a_pickle_and_a_file(names):
    (x, kinds), (new, _) = waves(45), waves(45, seed=1)
    labels = np.array(names)[kinds]
    classifier = mere.Classifier(60).fit(x, labels)
    classifier.save("m.mere")
    for each in (
        classifier,
        pickle.loads(pickle.dumps(classifier)),
        mere.Classifier.load("m.mere"),
    ):
        assert_array_equal(each.predict(new), labels)
        assert_allclose(each.predict_proba(new), classifier.predict_proba(new))
    with pytest.raises(ValueError, match="holds no SequenceRegressor"):
        mere.SequenceRegressor.load("m.mere")


def test_every_form_of_sequences_gives_the_same():
    x, kinds = waves(30)
    ragged = [row[: 20 + i % 7] for i, row in enumerate(x)]
    padded = np.where(np.arange(30) < 20 + np.arange(30)[:, None] % 7, x, np.nan)
    forms = (padded, padded[:, :, None], [*map(list, ragged)], np.array(ragged, dtype=object))
    wanted = mere.Classifier(20).fit(ragged, kinds).predict_proba(ragged)
    for form in forms:
        assert_allclose(mere.Classifier(20).fit(form, kinds).predict_proba(form), wanted)


def test_probabilities_match_how_often_it_is_right():
    classifier = mere.Classifier(80).fit(*waves(200, noise=1.5))
    x, kinds = waves(2000, seed=1, noise=1.5)
    accuracy = classifier.score(x, kinds)
    assert 0.5 < accuracy < 0.95
    assert classifier.predict_proba(x).max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)


def test_a_search_finds_that_pooling_needs_a_reservoir():
    models = [mere.Model(*cell, mere.Pool(), mere.Ridge()) for cell in ([], [mere.ESN(40)])]
    pipeline = make_pipeline(StandardScaler(), mere.Classifier())
    search = GridSearchCV(pipeline, {"classifier__model": models}, cv=3).fit(*waves(90))
    assert search.best_index_ == 1
    assert search.best_score_ > 0.9


def test_a_regressor_of_several_values_shrinks_and_exports():
    (x, kinds), (new, _) = waves(90), waves(90, seed=1)
    values = np.column_stack([kinds, 1e3 - 50 * kinds**2])
    regressor = mere.SequenceRegressor(80).fit(x, values)
    small = regressor.shrink(x, values, 20, tolerance=10)
    assert small.shrink_report.shrunk.neurons == 20
    assert min(regressor.score(new, values), small.score(new, values)) > 0.9
    report = small.export("small.c", new, values, precision="f32")
    assert report.exported.nrmse == pytest.approx(np.sqrt(1 - small.score(new, values)), rel=0.01)


def test_a_reservoir_of_few_sequences_shrinks_to_no_less_than_an_eighth():
    x, kinds = waves(60)
    layers = mere.Model(mere.ESN(64), mere.Pool(), mere.Ridge())
    small = mere.Classifier(model=layers).fit(x, kinds).shrink(x, kinds, tolerance=1000)
    assert min(point.neurons for point in small.shrink_report.points) == 8


def test_a_tenth_of_the_work_classifies_nearly_as_well():
    (x, kinds), (new, truth) = waves(90, noise=1), waves(600, seed=1, noise=1)
    losses = []
    for seed in range(5):  # one draw's loss varies by more than its mean
        large = mere.Classifier(seed=seed).fit(x, kinds)
        small = large.shrink(x, kinds)
        report = small.shrink_report
        assert large.shrink_report is None
        assert 0.09 < report.shrunk.multiply_adds / report.original.multiply_adds <= 0.1
        assert small.validation_ == pytest.approx(small.score(new, truth), abs=0.08)
        losses.append(large.score(new, truth) - small.score(new, truth))
    assert np.mean(losses) < 0.03


def test_features_that_were_picked_for_noise_do_not_validate():
    random = np.random.default_rng(0)
    x, kinds = random.normal(size=(200, 30)), np.arange(200) % 2
    small = mere.Classifier(400).fit(x, kinds).shrink(x, kinds, 20, force=True)
    assert small.validation_ < 0.62
    assert small.predict_proba(random.normal(size=(200, 30))).max(axis=1).mean() < 0.65


def rare(common, others, seed):
    """Noise, with a faint bump in the last sequences."""
    labels = np.repeat([0, 1], [common, others])
    bump = 1.3 * np.exp(-(((np.arange(40) - 20) / 4) ** 2))
    return np.random.default_rng(seed).normal(size=(len(labels), 40)) + np.outer(
        labels, bump
    ), labels


def test_a_rare_class_is_found_as_often_as_its_weight_says():
    training, (new, truth) = rare(190, 10, 0), rare(300, 300, 1)
    found, false = [], []
    for weight in ({0: 1, 1: 1}, None, "balanced"):
        answers = mere.Classifier(class_weight=weight).fit(*training).predict(new)
        found.append(answers[truth == 1].mean())
        false.append(answers[truth == 0].mean())
    assert found[0] < found[1] < found[2]
    assert found[1] > 0.6
    assert false[1] < 0.08


def test_repeats_units_and_order_change_nothing():
    (x, kinds), (new, _) = waves(45, noise=1), waves(30, seed=1, noise=1)
    counts = np.arange(45) % 4
    weighed = mere.Classifier(100).fit(x, kinds, sample_weight=counts)
    order = np.random.default_rng(0).permutation(np.repeat(np.arange(45), counts))
    repeated = mere.Classifier(100).fit(1024 * x[order], kinds[order])
    assert_allclose(repeated.predict_proba(1024 * new), weighed.predict_proba(new), atol=1e-6)
    assert repeated.validation_ == weighed.validation_


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ([1] * 29, "each sequence"),
        ([-1] * 30, "weight of -1"),
        ([np.nan] * 30, "weight of"),
        ([0] * 30, "zero"),
    ],
)
def test_bad_weights_are_refused(weights, words):
    with pytest.raises(ValueError, match=words):
        mere.Classifier(20).fit(*waves(30), sample_weight=weights)


def test_more_sequences_than_a_table_holds_all_count():
    x = np.random.default_rng(0).normal(size=(5000, 4))
    values, weights = x @ [1, 2, 3, 4] + x[:, 0] ** 2, 1 + np.arange(5000) % 3
    layers = mere.Model(mere.Delay(delays=3), mere.Ridge(penalty=0), standardise=False)
    regressor = mere.SequenceRegressor(model=layers).fit(x, values, sample_weight=weights)
    plain = LinearRegression().fit(x, values, sample_weight=weights)
    assert_allclose(regressor.predict(x), plain.predict(x), atol=1e-8)


def test_a_failed_fit_changes_nothing():
    x, kinds = waves(30)
    classifier = mere.Classifier(20).fit(x, kinds)
    before = classifier.predict(x)
    with pytest.raises(ValueError, match="30 sequences, but y has 2 rows"):
        classifier.fit(x[:, :5], ["a", "b"])
    assert_array_equal(classifier.predict(x), before)


def test_recordings_as_floats_or_pcm_give_one_model_that_shrinks_and_loads(tmp_path):
    random = np.random.default_rng(0)
    labels = np.arange(60) % 2
    times = [np.arange(random.integers(400, 700)) for _ in labels]
    pcm = [
        (9000 * np.sin((0.5 + label) * t) + random.normal(0, 300, len(t))).astype(np.int16)
        for label, t in zip(labels, times, strict=True)
    ]
    stereo = [np.column_stack([x, x]) / 32768 for x in pcm]
    classifier = mere.Classifier(24, sample_rate=4000).fit(pcm[:40], labels[:40])
    assert classifier.score(stereo[40:], labels[40:]) == 1
    classifier.save(tmp_path / "m.mere")
    loaded = mere.Classifier.load(tmp_path / "m.mere")
    np.testing.assert_array_equal(loaded.predict_proba(stereo), classifier.predict_proba(pcm))
    assert loaded.shrink(pcm[:40], labels[:40], 8, force=True).score(pcm[40:], labels[40:]) == 1
    with pytest.raises(ValueError, match="must list recordings"):
        classifier.predict(pcm[0])


def test_a_classifier_fits_a_budget_listens_and_exports_as_integers(tmp_path):
    labels = np.array([7, 3] * 40)
    phases = np.outer(2 / labels, range(30)) + np.random.default_rng(0).uniform(0, 7, (80, 1))
    x = np.sin(phases)
    layers = mere.Model(mere.ESN(40), mere.Pool(statistic="max"), mere.Ridge())
    large = mere.Classifier(model=layers).fit(x[:60], labels[:60])
    small, report = large.shrink_to_fit(x[:60], labels[:60], weights=300, precision="i8")
    assert report.footprint.weight_bytes <= 300
    listener = small.stream(x[60:], labels[60:], hop=30, threshold=0.5)
    assert [found[:2] for found in listener.listen(x[60:63].ravel())] == [(30, 7), (60, 3), (90, 7)]
    done = listener.export(tmp_path / "m.c", x[60:], labels[60:], precision="i8", arduino=True)
    assert (done.precision, done.exported.accuracy) == ("i8", 1)
    assert "m_listen" in (tmp_path / "m/src/m.h").read_text()


def test_more_sequences_than_a_table_holds_are_all_fitted():
    random = np.random.default_rng(0)
    values = random.uniform(1, 2, 5000)
    x = values[:, None] * np.sin(np.arange(12) + random.uniform(0, 7, (5000, 1)))
    labels = np.where(values > 1.5, "loud", "soft")
    fitted = mere.Classifier().fit(x[:4500], labels[:4500])
    assert fitted.score(x[4500:], labels[4500:]) > 0.97


def test_a_tight_budget_takes_short_filters():
    random = np.random.default_rng(0)
    labels = np.arange(300) % 3
    waves = np.sin(np.outer(0.3 * 2.0**labels, range(40)) + random.uniform(0, 7, (300, 1)))
    x = random.normal(0, 0.3, (300, 40, 6))
    x[:, :, 4] += waves
    large = mere.Classifier().fit(x[:200], labels[:200])
    small, report = large.shrink_to_fit(x[:200], labels[:200], weights=60, precision="i8")
    assert report.footprint.weight_bytes <= 60
    assert '"taps":3' in small.model_.to_json().replace(" ", "")
    assert small.score(x[200:], labels[200:]) > 0.9
