"""Folders of recordings through every command."""

import wave
from pathlib import Path

import numpy as np
import pytest

SWEEPS = {"down": (1800, 500), "flat": (1000, 1000), "up": (500, 1800)}


def sweep(name, seed, rate=4000):
    random = np.random.default_rng(seed)
    seconds, level, pitch = random.uniform([0.15, 0.05, 0.9], [0.25, 0.5, 1.05])
    times = np.arange(int(seconds * rate)) / rate
    start, end = pitch * np.array(SWEEPS[name])
    return level * np.sin(2 * np.pi * times * (start + (end - start) * times / seconds / 2))


def save(path, samples, rate=4000, width=2, channels=1):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    whole = np.repeat(np.round(samples * 2**15).astype("<i4") << 16, channels)
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(whole.view("u1").reshape(-1, 4)[:, 4 - width :].tobytes())


def record(folder, seeds, **form):
    for name in SWEEPS:
        for seed in seeds:
            save(f"{folder}/{name}/{seed}.wav", sweep(name, seed, form.get("rate", 4000)), **form)


@pytest.fixture
def fitted(mere):
    record("train", range(10))
    record("test", range(10, 13))
    return mere.json("fit", "train", "--test", "test", "--neurons", 24, "-o", "m.mere")


def test_subfolders_are_classes_in_any_form_of_file(mere, fitted):
    assert fitted["classes"] == list(SWEEPS)
    assert (fitted["data"]["sample_rate"], fitted["test"]["accuracy"]) == (4000, 1)
    assert mere("predict", "m.mere", "test/up/10.wav") == "file,label\ntest/up/10.wav,up\n"

    clean = mere("predict", "m.mere", "test", "--probabilities")
    record("test", range(10, 13), width=3, channels=2)
    Path("test/up/._10.wav").write_text("left by a file manager")
    Path("test/up/notes.txt").write_text("not sound")
    done = mere.run("predict", "m.mere", "test", "--probabilities")
    assert done.stdout == clean
    assert "notes.txt is left out" in done.stderr

    record("faster", range(10, 13), rate=11025)
    assert mere.json("score", "m.mere", "faster")["test"]["accuracy"] == 1


def test_what_is_not_labelled_sound_is_refused_with_the_cause(mere):
    record("all/train", range(2))
    assert "part of a data set" in mere.refusal("fit", "all")
    assert "a subfolder of recordings for each class" in mere.refusal("fit", "all/train/up")
    Path("all/train/up/bad.wav").write_text("RIFF and no more")
    assert "bad.wav: it cannot be read as sound" in mere.refusal("fit", "all/train")
    Path("empty").mkdir()
    assert "no recordings" in mere.refusal("fit", "empty")
