"""The Starlette application: the page's files, the book, and the routes, all behind the guard."""

import mimetypes
import secrets
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

import guinote
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.jit.cache import CompilationError
from guinote.engine.messages import message
from guinote.engine.records.state import GameState
from guinote.reports import site
from guinote.web import ask_routes, book, game_routes, tasks
from guinote.web.calls import Services, refusal
from guinote.web.guards import Access, Guard
from guinote.web.jobs import Jobs
from guinote.web.progress import Coach
from guinote.web.store import Store
from guinote.web.wording import STATIC, RefusedError

mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say text/plain, which no browser will run


def build_app(
    access: Access,
    folder: Path,
    cores: int | None = None,
    *,
    eager: bool = False,
    seeds: Callable[[], int] = lambda: secrets.randbits(63),
) -> Starlette:
    """An application that keeps its files in `folder`. If `eager`, it loads the engine and reviews games unasked."""
    store, jobs = Store(folder), Jobs(cores)
    books = folder / "books" / guinote.__version__
    services = Services(store, jobs, Coach(store, jobs, eager), books, seeds, threading.Event())
    services.books.mkdir(parents=True, exist_ok=True)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        stopping = threading.Event()
        if eager:
            threading.Thread(target=_warm_up, args=[services, stopping], daemon=True).start()
        else:
            services.ready.set()
        yield
        stopping.set()
        jobs.close()

    routes = [
        Route("/", lambda _: FileResponse(STATIC / "index.html")),
        Mount("/static", StaticFiles(directory=STATIC)),
        Mount("/book/own", StaticFiles(directory=services.books)),
        Route("/book/{address:path}", _shipped_page),
        *game_routes.route,
        *ask_routes.route,
    ]
    guard = Middleware(Guard, access=access)
    app = Starlette(routes=routes, middleware=[guard], exception_handlers={HTTPException: _lost}, lifespan=lifespan)
    app.state.services = services
    return app


def _shipped_page(request: Request) -> Response:
    address = request.path_params["address"]
    if (page := site.shipped_page(address)) is None:
        raise HTTPException(404)
    return HTMLResponse(book.for_players(page))


def _lost(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    lost = message("There is nothing at this address, or it takes another method. The page is at /.")
    if request.url.path.startswith("/api/"):
        return refusal(RefusedError(error.status_code, lost))
    return PlainTextResponse(str(lost), error.status_code)


def _warm_up(services: Services, stopping: threading.Event) -> None:
    """Read the games, and load the kernel: here for the first card, and then in a worker for the first hint."""
    threading.Thread(target=services.store.listing, daemon=True).start()
    try:
        (state := GameState.seeded(Rules.preset("aragon"), 0)).suggestion("master")
    except CompilationError as error:
        if not stopping.wait(5):  # Ctrl-C reaches the compiler before it stops the server
            print(error, file=sys.stderr)
        return
    finally:
        if not stopping.is_set():
            services.ready.set()
    services.jobs.submit("advice", tasks.A_HINT, tasks.advise, state.to_record())
    services.coach.catch_up()
