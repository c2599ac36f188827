"""Integer exports on emulated chips, budgets of memory, streams and Arduino libraries."""

import sys
from pathlib import Path

import numpy as np
import pytest

from .test_sound import SWEEPS, record, save, sweep

sys.path.append(str(Path(__file__).parents[1] / "programs"))
import chips

ESN = '{"layers": [{"type": "esn", "neurons": %d, "leak": 0.6}, %s"ridge"]}'

# Debian's core for the Uno uses DECIMAL_DIG, which its avr-g++ lacks.
ARDUINO = (
    "arduino-builder -hardware /usr/share/arduino/hardware -hardware /usr/share/arduino-builder "
    "-tools /usr/bin -fqbn arduino:avr:uno -prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=9 "
    '-libraries . -build-path "$PWD/sketch" model/examples/Serial/Serial.ino'
)


def agrees_on_every_chip(mere, words, rows):
    """Gives the outputs, having also checked the reported bounds against the linked code."""
    for chip, folder in (("m0", Path()), ("avr", Path("model/src"))):
        report = mere.json("export", *words, "-o", "model.c", *["--arduino"] * (chip == "avr"))
        flash, symbols = chips.link_alone(chip, folder)
        assert 0.6 * report["flash_bytes"] < flash <= report["flash_bytes"]
        assert not chips.uses_floating_point(symbols)
        outputs, stack = chips.run(chip, folder, rows)
        assert 0 < stack <= report["stack_bytes"]
        np.testing.assert_array_equal(outputs, chips.run("host", folder, rows)[0])
    Path("sketch").mkdir(exist_ok=True)
    chips.shell(ARDUINO, Path())
    assert Path("sketch/Serial.ino.hex").stat().st_size > 0
    return outputs


def test_a_forecaster_fits_its_budget_and_runs_on_every_chip(mere):
    noisy = np.sin(np.arange(800) / 5) ** 3 + np.random.default_rng(0).normal(0, 0.05, 800)
    np.savetxt("x.csv", 300 + 20 * noisy)
    Path("net.json").write_text(ESN % (60, ""))
    mere("fit", "x.csv", "--model", "net.json", "-o", "large.mere")
    assert "--check DATA" in mere.refusal("export", "large.mere", "--precision", "i8", "-o", "a.c")
    shrink = ("shrink", "large.mere", "x.csv", "--precision", "i16", "-o", "m.mere")
    assert "no model fits" in mere.refusal(*shrink, "--flash", 300)
    assert "such as 2048 or 16k" in mere.refusal(*shrink, "--flash", "16kbit", status=2)
    report = mere.json(*shrink, "--flash", "2k", "--ram", "512")
    assert 0.8 * 2048 < report["flash_bytes"] <= 2048
    assert report["test"]["nrmse"] < 1.1 * report["original"]["nrmse"]

    words = ("m.mere", "--precision", "i16", "--check", "x.csv")
    assert mere.json("export", *words, "-o", "model.c")["test"] == report["test"]
    rows = np.random.default_rng(1).choice([-32768, -32767, -900, 0, 5000, 32767], 200)
    assert len(np.unique(agrees_on_every_chip(mere, words, rows))) > 20


def test_words_in_a_stream_are_named_by_the_library_and_on_every_chip(mere):
    record("train", range(20))
    Path("net.json").write_text(
        (ESN % (16, '"pool", ')).replace(
            "[", '[{"type": "bands", "sample_rate": 4000, "count": 8}, '
        )
    )
    mere("fit", "train", "--model", "net.json", "--test", 0, "-o", "m.mere")
    assert "were all fitted" in mere.refusal("stream", "m.mere", "train")
    record("other", range(20, 30))
    assert 0.5 <= mere.json("stream", "m.mere", "other", "-o", "s.mere")["threshold"] <= 1

    noise = np.random.default_rng(0).normal(0, 0.001, (4, 1200))
    noise[0, 100] = 0.5
    parts = [part for k, name in enumerate(SWEEPS) for part in (noise[k], sweep(name, 21))]
    sound = np.concatenate([*parts, noise[3]])
    save("long.wav", sound)
    found = [line.split(",") for line in mere("predict", "s.mere", "long.wav").splitlines()[1:]]
    assert [row[2] for row in found] == list(SWEEPS)

    rows = np.round(sound[: len(sound) // 40 * 40] * 2**15).astype(int)
    answers = agrees_on_every_chip(mere, ("s.mere", "--precision", "i8", "--check", "other"), rows)
    assert answers[answers[:, 0] > -2, 0].tolist() == [-1, 0, 1, 2]  # the click is none
    ends = (np.flatnonzero(answers[:, 0] >= 0) + 1) / 100
    np.testing.assert_allclose(ends, [float(row[1]) for row in found])


def long_table(path, waves, labels):
    """Its rows are shuffled, and its channels are `x` and a constant."""
    rows = [
        f"{labels[s]},1,{t},s{s:02},{x:.4f}"
        for s, wave in enumerate(waves)
        for t, x in enumerate(wave)
    ]
    order = np.random.default_rng(0).permutation(len(rows))
    Path(path).write_text("label,still,time,id,x\n" + "\n".join(rows[k] for k in order))


@pytest.fixture
def waves(mere):
    phases = np.outer([0.3, 1.2] * 30, range(30)) + np.random.default_rng(0).uniform(0, 7, (60, 1))
    long_table("long.csv", np.sin(phases), ["slow", "fast"] * 30)
    Path("net.json").write_text(ESN % (40, '{"type": "pool", "statistic": "max"}, '))
    report = mere.json("fit", "long.csv", "--label", "label", "--model", "net.json", "-o", "m.mere")
    assert (report["data"]["sequences"], report["data"]["channels"]) == (60, 2)
    assert report["test"]["accuracy"] == 1
    return np.sin(phases)


def test_a_long_table_gives_sequences_whatever_its_order(mere, waves):
    lines = mere("predict", "m.mere", "long.csv").splitlines()
    assert lines[0] == "id,label"
    assert sorted(lines[1:]) == [f"s{s:02},{['slow', 'fast'][s % 2]}" for s in range(60)]
    Path("two.csv").write_text("id,time,x,label\na,0,1,up\na,1,2,down\nb,0,1,up\nb,1,3,up\n")
    assert "sequence a has both" in mere.refusal("fit", "two.csv", "--label", "label", "--id", "id")


def test_sliding_windows_answer_as_the_classifier_does_for_each(mere, waves):
    mere("stream", "m.mere", "long.csv", "--hop", 12, "--threshold", 0, "-o", "s.mere")
    stream = waves[:4].ravel()
    starts = range(0, len(stream) - 29, 12)
    long_table("stream.csv", [stream], "?")
    long_table("cut.csv", [stream[t : t + 30] for t in starts], "?" * len(starts))
    cut = sorted(
        line.split(",")
        for line in mere("predict", "m.mere", "cut.csv", "--probabilities").splitlines()[1:]
    )
    found = [line.split(",") for line in mere("predict", "s.mere", "stream.csv").splitlines()[1:]]
    assert [(int(row[-3]), row[-2]) for row in found] == [
        (t + 30, row[1]) for t, row in zip(starts, cut, strict=True)
    ]
    np.testing.assert_allclose(
        [float(row[-1]) for row in found], [max(map(float, row[2:])) for row in cut], atol=0.0051
    )


def test_a_classifier_fits_a_budget_of_weights(mere, waves):
    report = mere.json("shrink", "m.mere", "long.csv", "--weights", 150, "--precision", "i8")
    assert report["weight_bytes"] <= 150
    assert report["test"]["accuracy"] == 1


def test_the_bound_on_flash_holds_for_a_model_of_many_branches(mere, waves):
    mere("fit", "long.csv", "--label", "label", "--neurons", 100, "-o", "m.mere")
    report = mere.json(
        "export", "m.mere", "--precision", "i8", "--check", "long.csv", "-o", "model.c"
    )
    assert 0.8 * report["flash_bytes"] < chips.link_alone("m0", Path())[0] <= report["flash_bytes"]
