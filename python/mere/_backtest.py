"""What a backtest reports."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Errors(NamedTuple):
    """Of some values. MASE is scaled by each series' seasonal naive error, a step ahead."""

    values: int
    mae: float
    rmse: float
    mase: float


class Lead(NamedTuple):
    model: Errors
    naive: Errors


class Backtest(NamedTuple):
    """The errors of forecasts from `origins` rows, each made from the rows before it alone.

    `naive` repeats the last `season` rows. `leads` has both for each step ahead, from 1, and
    `coverage` the percentage of the values within the intervals of each level.
    """

    model: Errors
    naive: Errors
    leads: list[Lead]
    coverage: dict[float, float]
    origins: int
    season: int
    scored: Literal["held out", "fitted", "other"]

    def __repr__(self) -> str:
        rows = [*enumerate(self.leads, 1), ("all", Lead(self.model, self.naive))]
        lines = [
            f"{self.origins} forecasts of {self.scored} rows, beside naive ones that repeat the "
            f"last {'season' if self.season > 1 else 'value'}",
            "lead" + "".join(f"{name:>11}" for name in ("MAE", "naive", "MASE", "naive")),
        ]
        for lead, (model, naive) in rows:
            errors = model.mae, naive.mae, model.mase, naive.mase
            lines.append(f"{lead:>4}" + "".join(f"{error:11.4g}" for error in errors))
        lines += [
            f"intervals of {k:g}% held {v:.1f}% of the values" for k, v in self.coverage.items()
        ]
        return "\n".join(lines)
