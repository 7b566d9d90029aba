"""What stands for a text, or for none, in users' columns."""

import math
import numbers
import sys

type Text = str | None


def is_missing(value: object) -> bool:
    """None, NaN or `pandas.NA`."""
    if value is None or (isinstance(value, numbers.Real) and math.isnan(value)):
        return True
    return "pandas" in sys.modules and value is sys.modules["pandas"].NA


def is_one_text(texts: object) -> bool:
    return isinstance(texts, str) or is_missing(texts)
