"""`guinote serve` as a program, on the loopback only."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import httpx
import psutil
import pytest

import guinote
from guinote.web import server
from guinote.web.guards import Access
from guinote.web.store import usual_folder


@pytest.mark.parametrize(
    ("flags", "url", "stranger"),
    [
        ([], r"http://127\.0\.0\.1:\d+/", 200),
        (["--host", "127.0.0.1"], r"http://127\.0\.0\.1:\d+/\?token=\S{20,}", 403),
    ],
)
def test_it_prints_its_url_serves_the_page_and_stops_cleanly(tmp_path, flags, url, stranger):
    command = [sys.executable, "-m", "guinote", "serve", "--port", "0", "--no-browser", *flags]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"XDG_STATE_HOME": str(tmp_path)}, **streams) as process:
        try:
            printed = process.stdout.readline().strip()
            assert re.fullmatch(url, printed)
            listening = [each.laddr.ip for each in psutil.Process(process.pid).net_connections() if not each.raddr]
            assert listening == ["127.0.0.1"]
            assert "<title>Guiñote" in httpx.get(printed, trust_env=False, timeout=60).text
            assert httpx.get(printed.partition("?")[0], trust_env=False, timeout=60).status_code == stranger
        finally:
            process.terminate()
        out, err = process.communicate(timeout=60)  # a worker that was left behind would hold the pipe open
    assert (process.returncode, out) == (-signal.SIGTERM, "")
    assert "Traceback" not in err


def test_a_port_in_use_is_refused_if_it_was_asked_for_and_else_avoided(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"{port} is in use" in cli("serve", "--port", port, "--no-browser").refusal()
        monkeypatch.setattr(server, "_USUAL_PORT", port)
        with server._listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port


@pytest.mark.parametrize("wrong", [{"port": 65536}, {"port": "x"}, {"host": ""}, {"host": 5}, {"jobs": 0}])
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(guinote.InputError, match=f"^{next(iter(wrong))}: "):
        guinote.serve(no_browser=True, **wrong)


def test_for_all_addresses_the_first_url_has_the_one_on_the_home_network(monkeypatch):
    own = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "Ethernet 2": "192.168.56.1", "Cable": "192.168.0.7"}
    own |= {"VMware Network Adapter": "192.168.0.5", "Wi-Fi": "192.168.1.20"}
    cards = {name: [SimpleNamespace(family=socket.AF_INET, address=text)] for name, text in own.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "Cable") for name in own})
    listener = SimpleNamespace(family=socket.AF_INET, getsockname=lambda: ("0.0.0.0", 8101))
    first, second, *_ = server._urls(listener, Access("0.0.0.0", "key"))
    assert (first, second) == ("http://192.168.1.20:8101/?token=key", "http://192.168.56.1:8101/?token=key")


def test_without_a_folder_to_save_in_it_warns_and_goes_on(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    with pytest.warns(guinote.InputWarning, match="cannot be saved"), usual_folder() as folder:
        assert folder.is_dir()
    assert not folder.exists()


def test_a_script_with_no_main_guard_serves_and_a_kill_leaves_no_worker(tmp_path):
    (tmp_path / "mine.py").write_text("import guinote\nguinote.serve(port=0, no_browser=True, jobs=1)\n")
    options = {"env": os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")}, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen([sys.executable, tmp_path / "mine.py"], **options) as process:
        try:
            with httpx.Client(base_url=process.stdout.readline().strip(), trust_env=False, timeout=600) as client:
                job = client.post("api/questions/compare", json={"a": "search", "b": "casual", "games": "9M"}).json()
                while not job["progress"]:
                    assert job["state"] in ("waiting", "running")
                    time.sleep(0.2)
                    job = client.get(f"api/jobs/{job['id']}").json()
            started = process.children(recursive=True)
        finally:
            process.kill()
        assert started
        assert process.stdout.read() == ""  # each of them holds the pipe open while it lives
