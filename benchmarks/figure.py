"""One measured result, with its baseline and its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """The target is on `value / baseline` where there is a baseline, and on `value` where there is none."""

    what: str
    value: float
    unit: str
    at_most: float
    baseline: float | None = None
    baseline_is: str = ""

    @property
    def score(self) -> float:
        return self.value if self.baseline is None else self.value / self.baseline

    @property
    def met(self) -> bool:
        return self.score <= self.at_most
