"""How notes and refusals quote what they found in a log."""

from collections.abc import Sequence


def quoted(value: object, longest: int = 40) -> str:
    text = str(value)
    return repr(text if len(text) <= longest else text[: longest - 3] + "...")


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
