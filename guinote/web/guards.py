"""ASGI middleware that checks Host (DNS rebinding), Origin (CSRF) and the token, and sets the security headers."""

import ipaddress
import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from guinote.engine.messages import LANGUAGES, message, speaking
from guinote.web.calls import refusal
from guinote.web.wording import RefusedError

_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::(?P<port>[0-9]{1,5}))?")
_FENCES = "base-uri 'none'; form-action 'none'"
_PAGE_POLICY = f"default-src 'self'; {_FENCES}; frame-ancestors 'none'"
_BOOK_POLICY = f"default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; {_FENCES}; frame-ancestors 'self'"


@dataclass(frozen=True)
class Access:
    """Who may come in: this machine alone, or with a `token` whoever has it and calls at `host` or any IP address."""

    host: str = "localhost"
    token: str | None = None

    def knows(self, name: str) -> bool:
        """Whether a Host names this server. Another site can lend us its name, but never an IP address."""
        try:
            return ipaddress.ip_address(name).is_loopback or self.token is not None
        except ValueError:
            return name in ("localhost", self.host.lower())

    def admits(self, offered: str) -> bool:
        return self.token is None or secrets.compare_digest(offered.encode(errors="replace"), self.token.encode())


@dataclass(frozen=True)
class Guard:
    """Lets through only the page's own requests, and words the answers in the language that they ask for."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        is_api = scope["path"].startswith("/api/")
        headers = {
            "Content-Security-Policy": _BOOK_POLICY if scope["path"].startswith("/book/") else _PAGE_POLICY,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Cache-Control": "no-store" if is_api else "no-cache",
        }

        async def send_with_headers(event: Message) -> None:
            if event["type"] == "http.response.start":
                MutableHeaders(scope=event).update(headers)
            await send(event)

        with speaking(_language(request)):
            answer = self.app
            try:
                port = self._check_host(request)
                _check_origin(request, is_api)
                headers |= self._check_token(request, port)
            except RefusedError as error:
                answer = refusal(error) if is_api else PlainTextResponse(str(error), error.status)
            return await answer(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> str:
        host = _HOST.fullmatch(request.headers.get("host", "").lower())
        if not host or not self.access.knows(host["six"] or host["name"]):
            raise RefusedError(
                403, message("This server does not answer to that name. Use the address that guinote serve printed.")
            )
        return host["port"] or "80"

    def _check_token(self, request: Request, port: str) -> dict[str, str]:
        """The token comes once in the URL, and from then on in a cookie, which knows nothing of ports."""
        cookie = f"guinote-{port}"
        if self.access.admits(request.cookies.get(cookie, "")):
            return {}
        if not self.access.admits(request.query_params.get("token", "")):
            raise RefusedError(
                403,
                message(
                    "The token is missing or old. Open the whole address that guinote serve printed: it changes at "
                    "each start."
                ),
            )
        return {"Set-Cookie": f"{cookie}={self.access.token}; Path=/; HttpOnly; SameSite=Lax; Max-Age=31536000"}


def _check_origin(request: Request, is_api: bool) -> None:
    own = f"http://{request.headers['host']}".lower()
    foreign = is_api and request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if foreign or request.headers.get("origin", own).lower() != own:
        raise RefusedError(
            403, message("This server answers only its own page. Open the address that guinote serve printed.")
        )


def _language(request: Request) -> str | None:
    wanted = (
        re.split("[-;]", each)[0].strip().lower() for each in request.headers.get("accept-language", "").split(",")
    )
    return next((each for each in wanted if each in LANGUAGES), None)
