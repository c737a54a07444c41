"""`serve`: the socket, its address, and uvicorn."""

from __future__ import annotations

import errno
import ipaddress
import logging
import re
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import redirect_stdout, suppress
from contextvars import copy_context
from typing import TYPE_CHECKING, Annotated, Any

import psutil

from guinote.analysis.output.terminal import Terminal
from guinote.analysis.request import Arg, JobsArg, command
from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted
from guinote.engine.inputs.spelling import parse_truth, parse_whole
from guinote.engine.messages import message, say

if TYPE_CHECKING:
    import uvicorn

    from guinote.web.guards import Access

_USUAL_PORT = 8101
_VIRTUAL = re.compile(
    r"vbox|virtual|vmnet|vmware|vethernet|hyper-v|wsl|docker|virbr|^(br-|bridge|veth|u?tun|tap|wg|zt)|tailscale"
)
_BAD_HOST = message("host: cannot listen at {host}. Give one of this computer's addresses, or 0.0.0.0 for all of them.")
_SERVING = message("Open that address to play. Ctrl-C stops the server; your games are kept.")
_SERVING_OTHERS = message(
    "Open that address, token and all. Whoever has it can play here and keep this computer busy, and "
    "nothing is encrypted: use it only on a network that you trust. Ctrl-C stops the server."
)


def _printed(terminal: Terminal, **given: Any) -> None:
    with redirect_stdout(terminal.out):
        serve(**given)


@command(
    message("Play, review games and ask questions in a browser."),
    message("It needs no account and no network, and keeps your games from one start to the next. Ctrl-C stops it."),
    printed=_printed,
    plot=False,
)
def serve(
    *,
    port: Annotated[
        int | str | None, Arg(message("The port: 8101 by default, if it is free. 0 is any free one."), "N")
    ] = None,
    host: Annotated[
        str | None,
        Arg(
            message(
                "Listen at this address, such as 0.0.0.0 for a phone on the home network. The URL then has a token."
            ),
            message("ADDRESS"),
        ),
    ] = None,
    no_browser: Annotated[bool, Arg(message("Only print the URL."))] = False,
    jobs: JobsArg = None,
) -> None:
    """Serve the page on which to play, review games and ask questions, until Ctrl-C. Its URL is printed.

    It listens on 127.0.0.1. With a `host`, it listens there, and lets in only those who have the token in that URL.
    `port` is 8101 if that is free; 0 is any free one. `jobs` is how many cores a question may use.
    """
    with located("no_browser"):
        opens_browser = not parse_truth(no_browser)
    with located("jobs"):
        cores = None if jobs is None else parse_whole(jobs, 1, limits.JOBS)
    with located("port"):
        number = None if port is None else parse_whole(port, 0, 65535)
    import uvicorn

    from guinote.web.app import build_app
    from guinote.web.guards import Access
    from guinote.web.store import usual_folder

    with _listen("127.0.0.1" if host is None else host, number) as listener, usual_folder() as folder:
        access = Access() if host is None else Access(host, _new_token())
        app = build_app(access, folder, cores, eager=True)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        url, *others = _urls(listener, access)
        print(url, flush=True)
        print(_SERVING if host is None else _SERVING_OTHERS, file=sys.stderr)
        if others:
            print(say("If a phone cannot open it, try {others:or}", others=others), file=sys.stderr)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        _run(server, listener)


def _new_token() -> str:
    """Small letters that cannot be mistaken, since it is typed on a phone. Twenty of them hold 90 bits."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz") for _ in range(20))


def _listen(host: object, port: int | None) -> socket.socket:
    if not isinstance(host, str) or not host.strip():
        raise InputError(_BAD_HOST(host=quoted(host)))
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, _USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError, ValueError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE and port is None:
            return _listen(host, 0)
        if code in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(
                message("port: {port} is in use, or is not allowed. Choose another, or 0 for any free one.", port=port)
            ) from None
        raise InputError(_BAD_HOST(host=quoted(host))) from None
    # Without this, each answer on a connection that is kept alive waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _urls(listener: socket.socket, access: Access) -> list[str]:
    address, port = listener.getsockname()[:2]
    addresses = _home_addresses(listener.family) if ipaddress.ip_address(address).is_unspecified else [address]
    query = f"?token={access.token}" if access.token else ""
    return [f"http://{f'[{each}]' if ':' in each else each}:{port}/{query}" for each in addresses]


def _home_addresses(family: socket.AddressFamily) -> list[str]:
    """This machine's addresses, the likeliest to be reached by a phone first.

    A virtual adapter may have any name, but it is the gateway of its own network, so its address ends in 1.
    """
    down, found = {name for name, card in psutil.net_if_stats().items() if not card.isup}, []
    for name, addresses in psutil.net_if_addrs().items():
        for text in (each.address for each in addresses if each.family == family and name not in down):
            if not ((address := ipaddress.ip_address(text)).is_loopback or address.is_link_local):
                virtual = bool(_VIRTUAL.search(name.lower()))
                found.append((virtual, text.endswith(".1"), not text.startswith(("192.168.", "10.")), text))
    return [each[-1] for each in sorted(found)] or ["localhost"]


def _run(server: uvicorn.Server, listener: socket.socket) -> None:
    """In a thread, since a notebook already has an event loop in this one."""
    ended = threading.Event()
    logging.getLogger("uvicorn.error").disabled = False

    def run() -> None:
        try:
            server.run([listener])
        finally:
            ended.set()

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    try:
        with suppress(KeyboardInterrupt):
            while not ended.wait(0.5):  # Windows lets Ctrl-C through only between waits
                pass
    finally:
        server.should_exit = True
        logging.getLogger("uvicorn.error").disabled = True  # a request that is cut short is no fault
        ended.wait()
