"""A fitted scenario's file: a zip of its settings as JSON and its site's arrays, with no code."""

import base64
import io
import json
import zipfile
from typing import Any

from bandit.environments.fitted.site import MOST_BYTES
from bandit.errors import BanditError

FORMAT = 1
SUFFIX = ".nbscenario"


def is_packed(name: str, start: bytes) -> bool:
    return name.lower().endswith(SUFFIX) or start.startswith(b"PK\x03\x04")


def pack(table: dict[str, Any]) -> bytes:
    settings, file = {key: value for key, value in table.items() if key != "data"}, io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        about = json.dumps({"format": FORMAT, "settings": settings}, indent=1)
        archive.writestr(zipfile.ZipInfo("scenario.json"), about)
        archive.writestr(zipfile.ZipInfo("site.npz.zlib"), base64.b64decode(table["data"]))
    return file.getvalue()


def unpack(name: str, content: bytes) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
                raise ValueError("ours are never so large")
            about = json.loads(archive.read("scenario.json"))
            if about["format"] > FORMAT:
                raise BanditError(f"{name} is from a newer newsbandit. Upgrade to open it.")
            data = base64.b64encode(archive.read("site.npz.zlib")).decode()
            return dict(about["settings"], data=data)
    except BanditError:
        raise
    except Exception as error:  # damage can surface as any error, in any layer
        raise BanditError(f"{name} is not a fitted scenario, or it is damaged.") from error
