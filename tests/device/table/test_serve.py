import socket

import pytest
from typer.testing import CliRunner

from tests.device.table.processes import running
from wallwatch_device.cli import app
from wallwatch_device.errors import UnusableInput


def test_serve_takes_a_settings_file_and_stops_cleanly(tmp_path):
    settings = tmp_path / "table.toml"
    text = 'Name = "Stół 4"\nMode: Coach\ngame_s = 90 min\nrules = mcr\n[alerts]\nshuffle = off\n'
    settings.write_text(text, "utf-16")
    options = ("--data", tmp_path / "data", "--settings", settings, "--rules", "mcr-east-wall")
    with running("serve", "--camera", "none", "--port", 0, *options) as table:
        wanted = {"name": "Stół 4", "mode": "coach", "game_s": 5400, "alerts": {"shuffle": "off"}}
        assert table.get("settings").items() >= (wanted | {"rules": "mcr-east-wall"}).items()
        with table.api.stream("GET", "table/stream") as stream:
            assert '"camera":"none"' in next(stream.iter_lines())
            table.popen.terminate()
            assert table.popen.wait(60) == 0


def test_what_serve_cannot_use_is_refused_with_the_cause(tmp_path):
    def refusal(**options):
        usual = {"camera": "none", "host": "127.0.0.1", "port": 0, "data": tmp_path / "data"}
        arguments = [f"--{name}={value}" for name, value in (usual | options).items()]
        with pytest.raises(UnusableInput) as refused:
            CliRunner().invoke(app, ["serve", *arguments], catch_exceptions=False)
        return str(refused.value)

    (tmp_path / "notes.mp4").write_text("screen_turn = 45\n")
    assert "text file" in refusal(camera=tmp_path / "notes.mp4")
    assert "annot keep data" in refusal(data=tmp_path / "notes.mp4")
    assert "screen_turn" in refusal(settings=tmp_path / "notes.mp4")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal(port=taken.getsockname()[1])
