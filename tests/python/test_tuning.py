"""mere.tune."""

from pathlib import Path

import numpy as np
import pytest

import mere


@pytest.fixture
def slow():
    return mere.Model(mere.ESN(60, leak=0.1), mere.Ridge())


def test_it_is_the_command(command, slow):
    Path("henon.csv").write_text(command("data", "henon", "--steps", 500))
    Path("slow.json").write_text(slow.to_json())
    command("tune", "henon.csv", "--model", "slow.json", "--trials", 20, "--csv", "theirs.csv")
    series = np.loadtxt("henon.csv", delimiter=",", skiprows=1)
    tuned = mere.tune(series, model=slow, trials=20)
    tuned.to_csv("ours.csv")
    ours, theirs = (np.genfromtxt(f, delimiter=",", names=True) for f in ("ours.csv", "theirs.csv"))
    np.testing.assert_array_equal(ours, theirs)
    rebuilt = mere.Forecaster(model=mere.Model.from_json(tuned.description), test=0.2).fit(series)
    np.testing.assert_allclose(tuned.forecaster.forecast(3), rebuilt.forecast(3), atol=1e-4)


def test_separate_targets_and_each_form_of_range(slow):
    u, y = mere.datasets.narma10(600)
    ranges = {"leak": (0.5, 1), "radius": (0.1, 1, "log"), "neurons": [20, 30]}
    tuned = mere.tune(u, y, model=slow, ranges=ranges, trials=8)
    assert tuned.model.info.neurons == tuned.best.values["neurons"] in (20, 30)
    predicted = tuned.model.reset().run(u)
    assert mere.metrics.nrmse(y[480:], predicted[480:]) == pytest.approx(tuned.report.test.nrmse)
    with pytest.raises(TypeError, match="'leak'"):
        mere.tune(u, y, ranges={"leak": 0.5})


@pytest.mark.parametrize(("name", "start"), [("leak", 0.6), ("leak_spread", 30)])
def test_a_spiking_layers_usual_leaks_are_a_start(name, start):
    u, y = mere.datasets.narma10(400)
    model = mere.Model(mere.Spiking(20), mere.Ridge())
    tuned = mere.tune(u, y, model=model, ranges={name: (start / 3, 1.5 * start)}, trials=4)
    assert tuned.start.values[name] == pytest.approx(start)


def test_ctrl_c_keeps_the_best_and_other_errors_pass(slow, waves):
    def raising(error):
        def progress(stage, fraction):
            if stage == "tuning" and fraction > 0.3:
                raise error

        return progress

    tuned = mere.tune(waves, model=slow, trials=60, progress=raising(KeyboardInterrupt))
    assert tuned.interrupted
    assert 18 <= len(tuned.trials) < 60
    with pytest.raises(ZeroDivisionError):
        mere.tune(waves, model=slow, trials=60, progress=raising(ZeroDivisionError))


def test_the_plot_has_a_bar_for_each_setting(slow, waves):
    tuned = mere.tune(waves, model=slow, trials=8)
    axes = mere.plot.importance(tuned)
    assert [bar.get_width() for bar in axes.patches] == sorted(tuned.importance.values())
    mere.plot.pyplot.close(axes.figure)


def test_accuracy_rescues_a_classifier_that_cannot_hear_its_input():
    random = np.random.default_rng(0)
    labels = np.array(["slow", "fast"] * 40)
    rates = np.where(labels == "slow", 0.3, 0.9)[:, None]
    waves = np.sin(rates * np.arange(30) + random.uniform(0, 7, (80, 1)))
    cell = mere.ESN(30, input_weights=mere.uniform(1e-9))
    deaf = mere.Model(cell, mere.Pool(), mere.Ridge(1e-3))
    assert mere.Classifier(model=deaf).fit(waves[:50], labels[:50]).score(waves, labels) < 0.8
    search = {"score": "accuracy", "model": deaf, "ranges": {"input_scale": (0.1, 2)}, "trials": 6}
    tuned = mere.tune(waves[:50], labels[:50], **search)
    assert tuned.classifier.score(waves[50:], labels[50:]) == 1
    with pytest.raises(TypeError, match="horizon does not apply"):
        mere.tune(waves, labels, horizon=2, **search)
