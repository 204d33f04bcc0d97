"""The error that users are meant to read."""

from numbers import Integral, Real


class BanditError(Exception):
    """Bad input. The message names the cause and is shown as it is, without a traceback."""


def check_whole_number(name: str, value: object, low: int, high: int = 2**53) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise BanditError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def check_share(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise BanditError(f"{name} must be above 0 and at most 1 (which is 100%), not {value!r}.")
    return float(value)
