import json
import sys

import pytest

from bandit.cli import main


@pytest.fixture
def cli(monkeypatch, capsys):
    def call(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["newsbandit", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capsys.readouterr()
        assert exit.value.code == status, err
        if status:
            assert out == ""
            return err
        return json.loads(out, parse_constant=pytest.fail) if "--json" in arguments else out

    return call
