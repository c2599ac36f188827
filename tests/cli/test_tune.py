"""mere tune."""

import csv
import json
import os
import pty
import random
import re
import signal
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

TASK = ("narma.csv", "--inputs", "u", "--target", "y", "--horizon", 0)


@pytest.fixture(autouse=True)
def _data(mere, _in_empty_folder):
    Path("narma.csv").write_text(mere("data", "narma10", "--steps", 600))
    layers = [{"type": "esn", "neurons": 60, "leak": 0.1}, {"type": "ridge"}]
    Path("slow.json").write_text(json.dumps({"layers": layers}))


def test_the_files_agree_with_the_report(mere):
    files = ("-o", "m.mere", "--description", "d.json", "--csv", "t.csv", "--plot", "p.svg")
    report = mere.json("tune", *TASK, "--model", "slow.json", "--trials", 24, "--seed", 3, *files)
    score = pytest.approx(report["test"]["nrmse"], rel=1e-6)
    assert mere.json("fit", *TASK, "--model", "d.json")["test"]["nrmse"] == score
    assert mere.json("score", "m.mere", "narma.csv")["test"]["nrmse"] == score
    assert (
        report["test"]["nrmse"] < mere.json("fit", *TASK, "--model", "slow.json")["test"]["nrmse"]
    )
    trials = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    best = min((t for t in trials if t["stage"] == "2"), key=lambda t: float(t["nrmse"]))
    assert len(trials) == report["tuning"]["trials"] == 24
    assert {name: float(best[name]) for name in report["tuning"]["best"]} == report["tuning"][
        "best"
    ]
    assert "leak" in set(ET.parse("p.svg").getroot().itertext())


def test_threads_change_nothing(mere):
    words = ("tune", *TASK, "--neurons", 40, "--trials", 20, "--threads")
    assert mere(*words, 1) == mere(*words, 3)


def test_ranges_reach_a_spiking_layer(mere):
    layers = [{"type": "spiking", "neurons": 40}, {"type": "ridge"}]
    Path("lif.json").write_text(json.dumps({"layers": layers}))
    ranges = ("--ranges", "threshold=0.2:0.8:log, spiking.refractory=2/5")
    report = mere.json("tune", *TASK, "--model", "lif.json", "--trials", 6, *ranges)
    layer = report["description"]["layers"][0]
    assert 0.2 <= layer["threshold"] <= 0.8
    assert layer["refractory"] in (2, 5)


def test_ctrl_c_keeps_the_best_so_far(mere):
    ours, terminal = pty.openpty()
    words = [mere.path, "tune", *map(str, TASK), "--model", "slow.json", "--trials", "2000"]
    with subprocess.Popen(
        [*words, "--json", "-o", "m.mere"],
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"[1-9]0?% tuning", shown):  # some trials are done
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=60)[0])
    os.close(ours)
    assert process.returncode == 0
    assert report["tuning"]["interrupted"]
    assert report["tuning"]["trials"] > 0
    kept = mere.json("score", "m.mere", "narma.csv")["test"]["nrmse"]
    assert kept == pytest.approx(report["test"]["nrmse"], rel=1e-6)


@pytest.mark.parametrize("ranges", ["radius", "radius=1:", "radius=0:1:cubic", "leak=1,", "a=1//2"])
def test_malformed_ranges_are_wrong_usage(mere, ranges):
    assert "--ranges" in mere.refusal("tune", *TASK, "--ranges", ranges, status=2)


def test_a_classifier_is_tuned_for_accuracy(mere):
    # the classes differ only in their first steps, which the start has forgotten by the end
    noise = random.Random(0)
    rows = [[k % 2, *[k % 2] * 3, *(noise.gauss(0, 0.3) for _ in range(20))] for k in range(80)]
    Path("early.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    cell = {"type": "esn", "neurons": 30, "weights": {"type": "sparse", "radius": 0.1}}
    Path("brief.json").write_text(json.dumps({"layers": [cell, {"type": "ridge"}]}))
    words = ("early.tsv", "--sequences", "classes", "--model")
    report = mere.json("tune", *words, "brief.json", "--trials", 24, "--description", "d.json")
    assert report["tuning"]["start_score"] < 0.8 < report["tuning"]["best_score"]
    assert (
        report["test"]["accuracy"] == mere.json("fit", *words, "d.json")["test"]["accuracy"] > 0.8
    )
    assert "labels" in mere.refusal("tune", *TASK, "--score", "accuracy")
