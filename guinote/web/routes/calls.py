"""From an HTTP request to a function's call, and from its answer or its `InputError` to a response."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from guinote.engine import limits
from guinote.engine.errors import InputError
from guinote.engine.inputs.schema import S, validated
from guinote.engine.messages import message
from guinote.web.play.store import Store
from guinote.web.refusals import RefusedError, refusal
from guinote.web.work.jobs import Jobs


@dataclass(frozen=True)
class Services:
    """What the routes of one server share. `seeds` gives each new game its own."""

    store: Store
    jobs: Jobs
    books: Path
    seeds: Callable[[], int]


@dataclass(frozen=True)
class Call:
    """One request: the `name` in its path, if any, and its JSON."""

    services: Services
    name: str
    body: Mapping[str, Any]

    def form(self, schema: type[S]) -> S:
        return validated(schema, self.body, message("request"))


def route(method: str, path: str, answer: Callable[[Call], object]) -> Route:
    """A GET or a POST that is answered with JSON."""

    async def endpoint(request: Request) -> JSONResponse:
        try:
            body = await _body(request) if method == "POST" else {}
            call = Call(request.app.state.services, request.path_params.get("name", ""), body)
            return JSONResponse(await run_in_threadpool(answer, call))
        except InputError as error:
            return refusal(error)

    return Route(f"/api/{path}", endpoint, methods=[method])


async def _body(request: Request) -> Mapping[str, Any]:
    # Another site cannot send this type without a preflight, which is never granted.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RefusedError(415, message("The request must be a JSON object, sent as application/json."))
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk
            if len(data) > limits.REQUEST_BYTES:
                raise RefusedError(
                    413,
                    message(
                        "That is too large: the limit is {limit:,} bytes. Of a long file of records, keep only the "
                        "lines that you want.",
                        limit=limits.REQUEST_BYTES,
                    ),
                )
        body = json.loads(data)
        json.dumps(body, ensure_ascii=False).encode()  # half a surrogate pair is no text
    except RefusedError:
        raise
    except (ValueError, RecursionError, ClientDisconnect):
        body = None
    if not isinstance(body, dict):
        raise InputError(message("The request must be a JSON object, sent as application/json."))
    return body
