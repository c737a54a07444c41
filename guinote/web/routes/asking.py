"""The routes of positions, questions and the book, and of the jobs that answer them."""

from typing import Any

import guinote
from guinote.engine.errors import InputError
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.inputs.options import Between, Option
from guinote.engine.inputs.spelling import parse_name
from guinote.engine.messages import language
from guinote.web import forms
from guinote.web.error_lines import line_of
from guinote.web.overhearing import overheard, worded
from guinote.web.questions import QUESTIONS, Position, command_line
from guinote.web.routes.calls import Call, route


def _about(call: Call) -> object:
    """What the forms offer."""
    presets = guinote.rules().items()
    return {
        "options": {name: _described(option) for name, option in OPTIONS.items()},
        "presets": {name: {"description": text, "options": Rules.preset(name).to_dict()} for name, text in presets},
        "policies": guinote.policies(),
        "book": (call.services.books / language()).is_dir(),
    }


def _described(option: Option) -> dict[str, Any]:
    values = option.values
    bounds = {"low": values.low, "high": values.high} if isinstance(values, Between) else {}
    return {"meaning": str(option.meaning), "choices": getattr(values, "choices", None), **bounds}


def _check_policy(call: Call) -> object:
    """A fault in a text that is still being typed is the answer, and no bad request."""
    policy = call.form(forms.OwnPolicy)
    try:
        with overheard() as heard:
            policy.read()
    except InputError as error:
        return {"error": str(error), "line": line_of(error, policy.name, policy.text), "warnings": []}
    return {"error": None, "line": None, "warnings": worded(heard)}


def _ask(call: Call) -> object:
    kind = parse_name(call.name, QUESTIONS, "question")
    question = call.form(QUESTIONS[kind])
    with overheard():  # the job repeats them
        question.check()
    job = call.services.jobs.submit("question", "ask", {"kind": kind, "question": call.body})
    return job.status() | {"command": question.command}


def _advise(call: Call) -> object:
    position = call.form(Position)
    position.check()
    job = call.services.jobs.submit("advice", "advise", {"position": position.to_dict()})
    return job.status() | {"command": command_line("advise", "position.toml")}


def _position_toml(call: Call) -> object:
    return {"toml": call.form(Position).to_toml()}


def _book(call: Call) -> object:
    folder = call.services.books / language()
    asked = {"folder": str(folder), "lang": language()}
    job = call.services.jobs.submit("question", "book", asked, again=not folder.is_dir())
    return job.status() | {"command": command_line("report", "--quick")}


def _job(call: Call) -> object:
    return call.services.jobs.find(call.name).status()


def _cancel(call: Call) -> object:
    jobs = call.services.jobs
    jobs.stop(job := jobs.find(call.name))
    return job.status()


ROUTES = [
    route("GET", "about", _about),
    route("POST", "policy", _check_policy),
    route("POST", "questions/{name}", _ask),
    route("POST", "position/advice", _advise),
    route("POST", "position/toml", _position_toml),
    route("POST", "book", _book),
    route("GET", "jobs/{name}", _job),
    route("POST", "jobs/{name}/cancel", _cancel),
]
