"""Writes the tokens that one tokenizer saves over another as percentages."""

from lmexplore.analysis.comparison.bootstrap import Difference


def signed(saving: float) -> str:
    """With a true minus sign, and with a second decimal where one would round it to zero."""
    digits = 2 if 0 < abs(saving) < 0.001 else 1
    return f"{saving:.{digits}%}".replace("-", "−")


def span(gap: Difference) -> str:
    """The 95% interval, as in '1.2% to 3.4%'. It is empty if there was too little text for one."""
    return "" if gap.low is None or gap.high is None else f"{signed(gap.low)} to {signed(gap.high)}"
