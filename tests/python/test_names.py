"""Columns go by their names, labels keep their type, and time comes first."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

import mere

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(80, 2)), columns=["a", "b"])
TARGETS = pd.DataFrame({"y": FRAME.a, "z": -2 * FRAME.b})
UNTIDY = FRAME[["b", "a"]].assign(note="text")
KINDS = np.arange(30) % 2
WAVES = np.sin(np.outer(0.3 + KINDS, range(20)) + RANDOM.uniform(0, 7, (30, 1)))


def small(readout=None):
    return mere.Model(mere.ESN(12), readout or mere.Ridge(1e-6))


CALLS = {
    "run": lambda m, x, y: m.run(x),
    "several": lambda m, x, y: m.run([x, FRAME]),
    "features": lambda m, x, y: m.features(x),
    "step": lambda m, x, y: m.step(x.iloc[3]),
    "step on a frame": lambda m, x, y: m.step(x.iloc[3:4]),
    "adapt": lambda m, x, y: m.adapt(x),
    "learn": lambda m, x, y: m.learn(x, y),
    "learn_step": lambda m, x, y: m.learn_step(x.iloc[0], y.iloc[0]) + m.run(FRAME),
    "partial_fit": lambda m, x, y: m.partial_fit(x, y).run(FRAME),
    "export": lambda m, x, y: m.export("m.c", x, y).exported.nrmse,
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_call_of_a_model_finds_columns_by_name(call):
    model = small(mere.RLS()).fit(FRAME, TARGETS)
    model.save("m.mere")
    wanted = call(model.copy(), FRAME, TARGETS)
    for each in (model.copy(), mere.load("m.mere"), pickle.loads(pickle.dumps(model))):
        assert_allclose(call(each, UNTIDY, TARGETS[["z", "y"]]), wanted)


def test_names_follow_the_latest_fit_and_arrays_go_by_position():
    model = small().fit([FRAME, FRAME[["b", "a"]]], [TARGETS, TARGETS[["z", "y"]]]).reset()
    wanted = small().fit([FRAME.to_numpy()] * 2, [TARGETS.to_numpy()] * 2).reset().run(FRAME)
    assert_allclose(model.run([FRAME.to_numpy()])[0], wanted)
    with pytest.raises(ValueError, match="no column 'b' in the inputs"):
        model.run(FRAME.rename(columns={"b": "c"}))
    renamed = FRAME.set_axis(["c", "d"], axis=1)
    model.fit(renamed, TARGETS)
    assert_allclose(*model.run([renamed, renamed[["d", "c"]]]))
    assert model.fit(FRAME.to_numpy(), TARGETS).run(FRAME).shape == (80, 2)


def test_models_that_are_made_from_one_keep_its_names():
    model = small().fit(FRAME, TARGETS)
    body = mere.Model(mere.ESN(12))
    body.features(FRAME)
    wrapped = mere.EstimatorModel(mere.ESN(12), estimator=Ridge()).fit(FRAME, TARGETS)
    shrunk = model.shrink(UNTIDY, TARGETS, 8, tolerance=100)
    solved = model.copy().solve(model.sums(UNTIDY, TARGETS))
    for each in (body, wrapped, wrapped.to_model(), shrunk, solved):
        assert_allclose(each.reset().run(UNTIDY), each.reset().run(FRAME.to_numpy()))


def test_a_closed_loop_needs_its_columns_in_one_order():
    assert small().fit(FRAME[:-1], FRAME[1:]).forecast(2).shape == (2, 2)
    with pytest.raises(ValueError, match='target "b" back as the input "a"'):
        small().fit(FRAME[:-1], FRAME[["b", "a"]][1:]).forecast(2)


def test_the_command_finds_a_models_columns_by_name(command):
    model = small().fit(FRAME, TARGETS).reset()
    model.save("m.mere")
    UNTIDY.to_csv("new.csv", index=False)
    header, *rows = command("predict", "m.mere", "new.csv").splitlines()
    assert header == "y,z"
    assert_allclose(np.loadtxt(rows, delimiter=","), model.run(FRAME), atol=1e-9)


def test_a_classifier_finds_channels_by_name():
    frames = [pd.DataFrame({"wave": row, "other": WAVES[0]}) for row in WAVES]
    mixed = [frame[["other", "wave"]] if i % 3 else frame for i, frame in enumerate(frames)]
    wanted = mere.Classifier(20).fit([f.to_numpy() for f in frames], KINDS).predict_proba(frames)
    classifier = mere.Classifier(20).fit(mixed, KINDS)
    classifier.save("m.mere")
    shrunk = classifier.shrink(mixed[::-1], KINDS[::-1], 10, tolerance=100)
    assert shrunk.model_.shrink_report is shrunk.shrink_report is not None
    assert classifier.shrink_report is None
    assert_allclose(shrunk.predict_proba(mixed[1:]), shrunk.predict_proba(frames[1:]))
    for each in (classifier, mere.Classifier.load("m.mere")):
        assert_allclose(each.predict_proba(mixed[1:]), wanted[1:], atol=1e-9)


@pytest.mark.parametrize(("channels", "steps"), [(1, 100), (3, 100), (20, 60)])
def test_time_last_is_refused_unless_it_is_stated(channels, steps):
    x = np.sin(RANDOM.uniform(0, 7, (30, channels, 1)) + np.arange(steps) * 0.2)
    ragged = [one[:, : steps - i] for i, one in enumerate(x)]
    for form in (x, ragged):
        with pytest.raises(ValueError, match="as in aeon"):
            mere.Classifier(20).fit(form, KINDS)
        turned = [one.T for one in form]
        stated = mere.Classifier(20, channels_first=True).fit(form, KINDS)
        plain = mere.Classifier(20).fit(turned, KINDS)
        assert_allclose(stated.predict_proba(form), plain.predict_proba(turned))
        with pytest.raises(ValueError, match="as in aeon"):
            plain.predict(form)
        with pytest.raises(ValueError, match="as in aeon"):
            small().fit(form, KINDS, last_only=True)
    assert mere.Classifier(20, channels_first=False).fit(x, KINDS).model_.info.inputs == steps


def test_a_loaded_classifier_refuses_rows_that_are_not_its_sequences():
    mere.Classifier(20).fit(WAVES, KINDS).save("m.mere")
    for x in (np.column_stack([KINDS, WAVES]), WAVES[0][:, None]):
        with pytest.raises(ValueError, match="fitted sequences had 20"):
            mere.Classifier.load("m.mere").predict(x)


@pytest.mark.parametrize(
    "names", [["0", "1"], [False, True], ["False", "True"], [0.0, 1.0], [-5, 2**62], ["1", "1.0"]]
)
def test_labels_keep_their_type(names):
    labels = np.array(names)[KINDS]
    classifier = mere.Classifier(20).fit(WAVES, labels)
    classifier.shrink(WAVES, labels, 10, tolerance=100).save("small.mere")
    classifier.save("m.mere")
    assert_array_equal(mere.Classifier.load("m.mere").predict(WAVES), labels, strict=True)
    assert_array_equal(mere.Classifier.load("small.mere").classes_, names, strict=True)


@pytest.mark.parametrize(
    ("fitted", "spelled"),
    [
        (["1.0", "2.0"], ["1.0", "2.0"]),
        (["1.0", "2.0"], ["1", "2e0"]),
        (["standing", "été"], ["Standing", "Été"]),
        ([False, True], ["0.000e+00", "1.000e+00"]),
        (["1", "1.0"], ["1", "1.0"]),
    ],
)
def test_labels_match_whatever_their_spelling(command, fitted, spelled):
    classifier = mere.Classifier(20).fit(WAVES, np.array(fitted)[KINDS])
    classifier.save("m.mere")
    labels = np.array(spelled)[KINDS]
    assert classifier.score(WAVES, labels) == 1
    rows = (",".join(map(str, row)) + f":{y}\n" for row, y in zip(WAVES, labels, strict=True))
    Path("a.ts").write_text("@classLabel true\n@data\n" + "".join(rows))
    assert "30 of 30" in command("score", "m.mere", "a.ts")


@pytest.mark.parametrize(
    ("names", "wanted"),
    [(["0", "1"], [0, 1]), (["False", "True"], [False, True]), (["01", "1"],) * 2],
)
def test_labels_of_no_stated_type_take_the_one_they_are_spelled_as(command, names, wanted):
    rows = (",".join(map(str, row)) + f":{names[k]}\n" for row, k in zip(WAVES, KINDS, strict=True))
    Path("a.ts").write_text("@classLabel true\n@data\n" + "".join(rows))
    command("fit", "a.ts", "--neurons", "20", "-o", "m.mere")
    assert_array_equal(mere.Classifier.load("m.mere").classes_, wanted, strict=True)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", " "])
def test_a_missing_label_is_refused(gap):
    labels = np.array(["a", "b"], dtype=object)[KINDS]
    labels[4] = gap
    with pytest.raises(ValueError, match="sequence 4 has no label"):
        mere.Classifier(20).fit(WAVES, labels)


def test_labels_that_were_not_fitted_count_as_wrong():
    classifier = mere.Classifier(20).fit(WAVES, KINDS)
    with pytest.warns(RuntimeWarning, match="15 of the labels"):
        assert classifier.score(WAVES, 2 * KINDS) == 0.5
