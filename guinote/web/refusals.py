"""HTTP errors: an `InputError` with a status of its own, and the JSON that any refusal becomes."""

from starlette.responses import JSONResponse

from guinote.engine.errors import InputError
from guinote.engine.messages import Message


class RefusedError(InputError):
    """A request that is refused with another status than 400."""

    def __init__(self, status: int, reason: Message) -> None:
        super().__init__(reason)
        self.status = status


def refusal(error: InputError) -> JSONResponse:
    """The response to a bad request, in the language in force."""
    return JSONResponse({"error": str(error)}, error.status if isinstance(error, RefusedError) else 400)
