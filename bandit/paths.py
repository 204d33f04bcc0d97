"""Where the program's own files are, and where the user's database goes."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and data/ in bandit/site/; a checkout has them at its top.
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent
DATA = SITE / "data"


def database_path() -> Path:
    if named := os.environ.get("NEWSBANDIT_DB"):
        return Path(named).expanduser()
    return platformdirs.user_data_path("newsbandit", appauthor=False) / "newsbandit.db"
