"""The error that users are meant to read."""


class BanditError(Exception):
    """Bad input. The message names the cause and is shown as it is, without a traceback."""
