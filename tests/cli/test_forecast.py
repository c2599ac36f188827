"""A long table with known inputs, through every step of a forecast."""

import datetime as dt
from pathlib import Path
from xml.etree import ElementTree

import pytest

SIZES = {"<a>": 100, "b": 900}


def sales(shop, day):
    return SIZES[shop] * (1 + 0.1 * (day % 7) + 0.5 * (day % 11 == 0))


@pytest.fixture
def plan():
    lines = [
        f"{dt.date(2024, 1, 1) + dt.timedelta(day)},{shop},"
        f"{sales(shop, day) if day < 75 else ''},{'none' if day % 11 else 'flyer'}"
        for day in range(80)
        for shop in SIZES
        if day != 30
    ]
    Path("plan.csv").write_text("\n".join(["day,shop,y,promo", *lines]))


@pytest.mark.usefixtures("plan")
def test_a_saved_model_forecasts_as_one_call_does(mere):
    text = mere("forecast", "plan.csv", "--level", "80,95", "--plot", "plot.svg")
    header, *rows = (line.split(",") for line in text.splitlines())
    assert header == ["shop", "day", "y", "y-lo-80", "y-hi-80", "y-lo-95", "y-hi-95"]
    assert [row[:2] for row in rows] == [[s, f"2024-03-{d}"] for s in SIZES for d in range(16, 21)]
    truth = [sales(shop, day) for shop in SIZES for day in range(75, 80)]
    assert [float(row[2]) for row in rows] == pytest.approx(truth, rel=0.05)
    assert "y of <a>" in ElementTree.parse("plot.svg").getroot().itertext()
    report = mere.json("fit", "plan.csv", "--test", 0, "-o", "model")
    assert (report["data"]["known"], len(report["backtest"]["leads"])) == (["promo"], 5)
    assert mere("forecast", "model", "plan.csv", "--level", "80,95") == text
    assert "has them for 5" in mere.refusal("forecast", "model", "plan.csv", "--steps", 6)
