"""Numbers as people type them."""

import math
import re

_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def parse_number(text: str, *, comma_is_decimal: bool = False) -> float:
    """Read a finite number with a decimal point or comma; raise ValueError with the reason."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if not comma_is_decimal and _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise ValueError(
            f"'{text}' is ambiguous: write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"'{text}' is not a number") from None
    if not math.isfinite(number):
        raise ValueError(f"'{text}' is not a finite number")
    return number


def is_number(text: str) -> bool:
    """Tell whether text is a finite number, with a decimal point or comma."""
    try:
        parse_number(text, comma_is_decimal=True)
    except ValueError:
        return False
    return True
