"""Files of labelled sequences through every command."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

DRIVER = Path(__file__).parents[1] / "programs" / "run_exported.c"
LABELS = [-1, 7, 30] * 15


def waves(seed):
    random = np.random.default_rng(seed)
    phases = np.outer([0.3, 0.8, 1.6] * 15, range(30)) + random.uniform(0, 7, (45, 1))
    return (np.sin(phases) + random.normal(0, 0.1, phases.shape)).round(4)


def ucr(seed, separator="\t", labels=LABELS):
    rows = zip(labels, waves(seed), strict=True)
    return "".join(separator.join(map(str, [label, *row])) + "\n" for label, row in rows)


@pytest.fixture
def fitted(mere):
    Path("train.tsv").write_text(ucr(0))
    Path("test.tsv").write_text(ucr(1))
    return mere.json("fit", "train.tsv", "--test", "test.tsv", "--neurons", 60, "-o", "m.mere")


def test_a_classifier_scores_and_predicts(mere, fitted):
    assert fitted["classes"] == mere.json("info", "m.mere")["task"]["classes"] == ["-1", "7", "30"]
    assert fitted["test"]["accuracy"] == 1
    assert fitted["test"]["confusion"] == (15 * np.eye(3)).tolist()
    assert mere.json("score", "m.mere", "test.tsv")["test"] == fitted["test"]
    assert "45 of 45" in mere("score", "m.mere", "test.tsv", "--plot", "score.svg")
    assert "30" in ElementTree.parse("score.svg").getroot().itertext()
    header, rows = mere.csv("predict", "m.mere", "test.tsv", "--probabilities")
    assert header == "label,p(-1),p(7),p(30)"
    assert [row[0] for row in rows] == LABELS
    assert np.argmax(np.array(rows)[:, 1:], axis=1).tolist() == [0, 1, 2] * 15


def test_the_chosen_description_fits_the_same_model(mere, fitted):
    Path("m.json").write_text(mere("info", "m.mere", "--description"))
    mere("fit", "train.tsv", "--test", 0, "--model", "m.json", "-o", "again.mere")
    both = [
        mere.csv("predict", m, "test.tsv", "--probabilities")[1] for m in ("m.mere", "again.mere")
    ]
    np.testing.assert_allclose(*both, atol=1e-9)


@pytest.mark.parametrize("separator", [",", ";", "  "])
def test_other_separators_and_a_pipe_give_the_same(mere, fitted, separator):
    words = ("fit", "-", "--test", "test.tsv", "--neurons", 60)
    assert fitted["chosen"] in mere(*words, input=ucr(0, separator))


def test_a_title_and_typeset_minus_signs_change_nothing(mere, fitted):
    Path("typed.tsv").write_text(
        "Waves" + "\t" * 30 + "\n\n" + ucr(0).replace("-", "\N{MINUS SIGN}")
    )
    assert mere.json("fit", "typed.tsv", "--test", "test.tsv", "--neurons", 60) == fitted


def test_ts_with_text_labels_gaps_and_unequal_lengths(mere):
    names = ["slow", "=mid", "fast, very"] * 15
    lines = []
    for i, row in enumerate(waves(2)):
        values = [*map(str, row[: 20 + i % 9])]
        lines.append(f"{','.join(values)}:?,{','.join(values[1:])}:{names[i]}\n")
    Path("a.ts").write_text("@problemName a\n@classLabel true\n@data\n" + "".join(lines))
    test = mere.json("fit", "a.ts", "--neurons", 60, "-o", "m.mere")["test"]
    assert (test["split"], test["confusion"]) == ("held_out", (3 * np.eye(3)).tolist())
    assert mere.json("score", "m.mere", "a.ts")["test"] == test
    assert mere("predict", "m.mere", "a.ts").splitlines()[1:4] == ["slow", "'=mid", '"fast, very"']


def test_values_are_estimated(mere):
    Path("a.tsv").write_text(ucr(0, labels=[0.3, 0.8, 1.6] * 15))
    words = ("fit", "a.tsv", "--sequences", "values", "--neurons", 60, "-o", "m.mere")
    assert mere.json(*words, "--plot", "fit.svg")["test"]["nrmse"] < 0.2
    estimates = np.ravel(mere.csv("predict", "m.mere", "a.tsv")[1])
    np.testing.assert_allclose(estimates, [0.3, 0.8, 1.6] * 15, atol=0.2)


@pytest.mark.usefixtures("fitted")
def test_a_shrunk_classifier_exports(mere):
    report = mere.json("shrink", "m.mere", "train.tsv", "--neurons", 12, "-o", "small.mere")
    assert (report["neurons"], report["original"]["test"]["accuracy"]) == (12, 1)
    words = ("--precision", "f32", "--check", "test.tsv", "-o", "model.c")
    assert mere.json("export", "small.mere", *words)["test"]["accuracy"] > 0.95
    subprocess.run(["gcc", "-I.", DRIVER, "model.c", "-lm"], check=True)
    for wanted, row in enumerate(waves(1)[:3]):
        row.tofile("inputs.bin")
        subprocess.run(["./a.out"], check=True)
        assert np.fromfile("outputs.bin")[-3:].argmax() == wanted


@pytest.mark.usefixtures("fitted")
def test_refusals_name_the_cause(mere):
    Path("two.ts").write_text("@classLabel true\n@data\n1,2:3,4:a\n")
    Path("bare.ts").write_text("@classLabel false\n@data\n1,2\n")
    assert "takes 1 channel" in mere.refusal("predict", "m.mere", "two.ts")
    assert "2 channels" in mere.refusal("fit", "train.tsv", "--test", "two.ts")
    assert "no labels" in mere.refusal("score", "m.mere", "bare.ts")
    assert "whole sequences" in mere.refusal("forecast", "m.mere", "test.tsv", "--steps", 1)
    assert "for tables" in mere.refusal("fit", "two.ts", "--horizon", 2, status=2)


def lines(labels, rows):
    pairs = zip(labels, rows, strict=True)
    return "".join("\t".join(map(str, [*label, *row])) + "\n" for label, row in pairs)


@pytest.mark.parametrize(
    "labels",
    [np.arange(160) % 80 + 1, np.arange(400) // 2, ["walk", "run"] * 20, np.arange(1, 81)],
    ids=["80", "200 sorted", "words", "one of each"],
)
def test_any_number_of_classes_makes_a_classifier(mere, labels):
    width = 700 if len(labels) == 80 else 14
    rows = np.random.default_rng(0).normal(size=(len(labels), width)).round(3)
    Path("a.tsv").write_text(lines(([label] for label in labels), rows))
    Path("m.json").write_text('{"layers": ["pool", "ridge"]}')
    report = mere.json("fit", "a.tsv", "--model", "m.json", "--test", 0)
    assert set(report["classes"]) == set(map(str, labels))


def test_a_first_column_that_could_be_either_is_asked_about(mere):
    Path("a.tsv").write_text(ucr(0, labels=[100, 200, 300] * 15))
    assert "--sequences classes" in mere.refusal("fit", "a.tsv", status=2)
    assert mere.json("fit", "a.tsv", "--sequences", "classes")["classes"] == ["100", "200", "300"]
    Path("a.tsv").write_text(ucr(0, labels=np.arange(45) + 0.25))
    assert "regression" in mere.refusal("fit", "a.tsv", "--sequences", "classes")


@pytest.mark.usefixtures("fitted")
@pytest.mark.parametrize("steps", [30, 25])
def test_predict_tells_labels_from_first_values(mere, steps):
    rows = waves(1)[:, :steps]
    answers = set()
    for labels in ([[]] * 45, [[label] for label in LABELS], [["?"]] * 45, [[0]] * 45):
        Path("new.tsv").write_text(lines(labels, rows))
        answers.add(mere("predict", "m.mere", "new.tsv", "--probabilities"))
    assert len(answers) == 1
    Path("new.tsv").write_text(lines([[]] * 45, rows))
    assert "no labels" in mere.refusal("score", "m.mere", "new.tsv")


@pytest.mark.usefixtures("fitted")
def test_whole_values_of_another_length_need_to_be_told(mere):
    rows = (waves(1)[:, :20] * 3).astype(int) + 100
    Path("bare.tsv").write_text(lines([[]] * 45, rows))
    Path("full.tsv").write_text(lines([[7]] * 45, rows))
    assert "--label none" in mere.refusal("predict", "m.mere", "bare.tsv")
    told = mere("predict", "m.mere", "bare.tsv", "--label", "none", "--probabilities")
    assert told == mere("predict", "m.mere", "full.tsv", "--probabilities")
    assert "no labels" in mere.refusal(
        "fit", "train.tsv", "--test", "-", input=lines([[]] * 45, waves(1))
    )


def test_balanced_accuracy_gives_each_class_an_equal_say(mere, fitted):
    # 15 of the 25 sequences now labelled -1 are found, and all of the other two classes
    Path("skewed.tsv").write_text(ucr(1, labels=[-1, -1, 30] * 10 + [-1, 7, 30] * 5))
    test = mere.json("score", "m.mere", "skewed.tsv")["test"]
    assert test["accuracy"] == pytest.approx(35 / 45)
    assert test["balanced_accuracy"] == pytest.approx((15 / 25 + 2) / 3)
