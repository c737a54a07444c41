"""The Starlette application: the page's files, the book, and the routes, all behind the guard."""

import mimetypes
import secrets
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

import guinote
from guinote.engine.game.rules import Rules
from guinote.engine.messages import message
from guinote.engine.records.state import GameState
from guinote.web.guards import Access, Guard
from guinote.web.play.store import Store
from guinote.web.refusals import RefusedError, refusal
from guinote.web.routes import asking, playing, reviewing
from guinote.web.routes.calls import Services
from guinote.web.work.jobs import Jobs

STATIC = Path(__file__).parent / "static"

mimetypes.add_type("text/javascript", ".js")  # the registry of Windows may say text/plain, which no browser will run


def build_app(
    access: Access,
    folder: Path,
    cores: int | None = None,
    *,
    warm: bool = False,
    seeds: Callable[[], int] = lambda: secrets.randbits(63),
) -> Starlette:
    """An application that keeps its games and books in `folder`. If `warm`, it loads the engine before it is asked."""
    services = Services(Store(folder / "games"), Jobs(cores), folder / "books" / guinote.__version__, seeds)
    services.books.mkdir(parents=True, exist_ok=True)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        if warm:
            threading.Thread(target=_warm_up, args=[services.jobs], daemon=True).start()
        yield
        services.jobs.close()

    routes = [
        Route("/", lambda _: FileResponse(STATIC / "index.html")),
        Mount("/static", StaticFiles(directory=STATIC)),
        Mount("/book", StaticFiles(directory=services.books)),
        *playing.ROUTES,
        *reviewing.ROUTES,
        *asking.ROUTES,
    ]
    guard = Middleware(Guard, access=access)
    app = Starlette(routes=routes, middleware=[guard], exception_handlers={HTTPException: _lost}, lifespan=lifespan)
    app.state.services = services
    return app


def _lost(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return refusal(
        RefusedError(
            error.status_code,
            message("There is nothing at this address, or it takes another method. The page is at /."),
        )
    )


def _warm_up(jobs: Jobs) -> None:
    """Load the kernel here for the first card, and then in a worker for the first hint."""
    state = GameState.seeded(Rules.preset("aragon"), 0)
    state.suggestion("master")
    jobs.submit("advice", "advise", {"position": state.to_record()})
