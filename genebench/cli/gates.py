"""`--fail-under`: quality gates on the accuracy table."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from genebench.errors import UsageError
from genebench.options import LEVELS, RATES


class Gate(NamedTuple):
    level: str
    rate: str
    least: float

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = re.fullmatch(r"(\w+)\.(\w+)=(\d+\.?\d*|\.\d+)(%?)", text.lower().replace(" ", ""))
        if not parts or parts[1] not in LEVELS or parts[2] not in RATES:
            raise UsageError(
                f"--fail-under takes LEVEL.RATE=X, such as gene.f1=0.6, not {text!r}. "
                f"Levels: {', '.join(LEVELS)}. Rates: {', '.join(RATES)}."
            )
        least = float(parts[3] + ("e-2" if parts[4] else ""))
        if least > 1:
            raise UsageError(f"--fail-under {text}: rates are fractions from 0 to 1")
        return cls(parts[1], parts[2], least)

    def failures(self, entries: dict[str, Any]) -> Iterator[str]:
        """An undefined rate fails: a gate must not pass a prediction of nothing."""
        for name, entry in entries.items():
            value = entry["accuracy"][self.level][self.rate]
            # A rate that equals the gate but for rounding passes.
            if value is None or value < self.least * (1 - 1e-12):
                found = "undefined" if value is None else f"{value:.6g}"
                yield f"{name}: {self.level}.{self.rate} is {found}, under {self.least:g}"
