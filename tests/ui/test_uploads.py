from types import SimpleNamespace

import pytest

from bandit.errors import BanditError
from bandit.scratch import scratch_folder
from bandit.ui.forms.uploads import keep


def test_an_upload_that_was_cut_short_is_never_used():
    resource = pytest.importorskip("resource")
    upload = SimpleNamespace(file_id="cut", name="log.csv", getvalue=lambda: b"a,1\n" * 5000)
    path, limits = scratch_folder() / "cut" / "log.csv", resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        with pytest.raises(BanditError, match="too large"):
            keep(upload)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert keep(upload) == str(path)
    assert path.read_bytes() == upload.getvalue()
