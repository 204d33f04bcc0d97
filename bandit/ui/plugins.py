"""The plugins that were named at launch: `streamlit run app.py -- --plugin FILE.py`."""

import argparse
import sys
from functools import cache

from bandit.errors import BanditError
from bandit.policies.plugins import load_plugin

_load_once = cache(load_plugin)  # a failure is not kept, so a mended file loads on a reload


def load_plugins() -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--plugin", action="append", default=[])
    try:
        paths = parser.parse_known_args(sys.argv[1:])[0].plugin
    except argparse.ArgumentError:
        raise BanditError("--plugin needs the path of a Python file after it.") from None
    for path in paths:
        _load_once(path)
