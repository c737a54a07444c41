"""From an HTTP request to a function's call, and from its answer or its `InputError` to a response."""

import asyncio
import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from guinote.engine import limits
from guinote.engine.errors import InputError
from guinote.engine.inputs.schema import S, validated
from guinote.engine.kernel.jit.cache import CompilationError
from guinote.engine.messages import message
from guinote.web.jobs import Jobs
from guinote.web.progress import Coach
from guinote.web.store import Store
from guinote.web.wording import RefusedError, plainly

_NOT_JSON = message("The request must be a JSON object, sent as application/json.")


@dataclass(frozen=True)
class Services:
    """What the routes of one server share. `seeds` gives each new game its own, and `ready` is of the kernel."""

    store: Store
    jobs: Jobs
    coach: Coach
    books: Path
    seeds: Callable[[], int]
    ready: threading.Event


@dataclass(frozen=True)
class Call(Services):
    """One request: the `name` in its path, if any, and its JSON."""

    name: str
    body: Mapping[str, Any]

    def form(self, schema: type[S]) -> S:
        return validated(schema, self.body, "request")


Answer = Callable[[Call], object]


class Routes(list[Route]):
    """The routes under /api/. Each is a plain function of a `Call`, run in a thread, and is answered with JSON."""

    def __call__(self, method: str, path: str, *, plays: bool = True) -> Callable[[Answer], Answer]:
        """One that `plays` waits for the kernel here: in its thread, it would compile anew after a Ctrl-C."""

        def add(answer: Answer) -> Answer:
            async def endpoint(request: Request) -> Response:
                try:
                    body = await _body(request) if method == "POST" else {}
                    call = Call(**vars(request.app.state.services), name=request.path_params.get("name", ""), body=body)
                    while plays and not call.ready.is_set():
                        await asyncio.sleep(0.1)
                    result = await run_in_threadpool(answer, call)
                except InputError as error:
                    return refusal(error)
                except CompilationError:
                    unready = message("The engine could not be made ready. The server's terminal says why.")
                    return refusal(RefusedError(500, unready))
                return result if isinstance(result, Response) else JSONResponse(result)

            self.append(Route(f"/api/{path}", endpoint, methods=[method]))
            return answer

        return add


def refusal(error: InputError) -> JSONResponse:
    """The response to a bad request, in the language in force."""
    return JSONResponse({"error": plainly(error)}, error.status if isinstance(error, RefusedError) else 400)


async def _body(request: Request) -> Mapping[str, Any]:
    # Another site cannot send this type without a preflight, which is never granted.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RefusedError(415, _NOT_JSON)
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk
            if len(data) > limits.REQUEST_BYTES:
                large = message(
                    "That is too large: the limit is {limit:,} bytes. Of a long file, keep only some games."
                )
                raise RefusedError(413, large(limit=limits.REQUEST_BYTES))
        body = json.loads(data)
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()  # half a surrogate pair is no text
    except RefusedError:
        raise
    except (ValueError, RecursionError, ClientDisconnect):
        body = None
    if not isinstance(body, dict):
        raise InputError(_NOT_JSON)
    return body
