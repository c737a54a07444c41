"""The routes of the forms, of positions, questions and the book, and of the jobs that answer them."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

import guinote
from guinote.analysis.output.rule_names import player_name, value_name
from guinote.engine.errors import InputError, collected_warnings
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.inputs.options import Between, Option
from guinote.engine.inputs.schema import Schema
from guinote.engine.inputs.spelling import parse_name
from guinote.engine.messages import LANGUAGES, language, message
from guinote.reports import site
from guinote.web import tasks
from guinote.web.calls import Call, Routes
from guinote.web.error_lines import fault_in
from guinote.web.questions import QUESTIONS, OwnPolicy, PageQuestion, PageRules, PositionForm, controls
from guinote.web.wording import PLAYERS, field_name, in_words, page_texts

route = Routes()


class _SettingForm(Schema):
    key: Annotated[str, Field(pattern=r"^[a-z_.]{1,40}$")]
    value: Any


class _BookForm(Schema):
    rules: PageRules


@route("GET", "texts", plays=False)
def _texts(call: Call) -> object:
    """All that the page needs before it can draw anything."""
    texts = {"language": language(), "languages": LANGUAGES, "texts": page_texts(language())}
    return texts | {"settings": call.store.settings()}


@route("POST", "settings", plays=False)
def _keep_setting(call: Call) -> object:
    form = call.form(_SettingForm)
    call.store.keep_setting(form.key, form.value)
    return {}


@route("GET", "about", plays=False)
def _about(call: Call) -> object:
    """What the forms offer."""
    presets = {
        name: {"label": value_name(name), "description": text, "options": Rules.preset(name).to_dict()}
        for name, text in guinote.rules().items()
    }
    players = {name: (player_name(name), PLAYERS.get(name, text)) for name, text in guinote.policies().items()}
    return {
        "options": {name: _described(option) for name, option in OPTIONS.items()},
        "presets": presets,
        "players": {name: {"label": str(label), "description": str(text)} for name, (label, text) in players.items()},
        "questions": {kind: controls(kind) for kind in QUESTIONS},
        "chapters": [Path(each).stem for each in site.shipped_pages() if "/" not in each],
        "book": next(each for each in (f"{language()}/", "") if f"{each}index.html" in site.shipped_pages()),
    }


def _described(option: Option) -> dict[str, Any]:
    values = option.values
    bounds = {"low": values.low, "high": values.high} if isinstance(values, Between) else {}
    choices = [(each, value_name(each)) for each in getattr(values, "choices", ())]
    return {"label": field_name(option.name), "meaning": str(option.meaning), "choices": choices or None, **bounds}


@route("POST", "policy", plays=False)
def _check_policy(call: Call) -> object:
    """A fault in a text that is still being typed is the answer, and no bad request."""
    policy = call.form(OwnPolicy)
    try:
        with collected_warnings(silent=True) as caught:
            policy.read()
    except InputError as error:
        return fault_in(error, policy.name, policy.text) | {"warnings": []}
    return {"error": None, "line": None, "warnings": [*dict.fromkeys(in_words(str(each)) for each in caught)]}


@route("POST", "questions/{name}")
def _ask(call: Call) -> object:
    kind = parse_name(call.name, QUESTIONS, "question")
    with collected_warnings(silent=True):  # the job repeats them
        question = PageQuestion(kind, call.body)
    job = call.jobs.submit("question", message("another question"), tasks.ask, kind, call.body)
    return call.jobs.status(job) | {"command": question.line}


@route("POST", "position/advice")
def _advise(call: Call) -> object:
    position = call.form(PositionForm)
    position.check()
    return call.jobs.status(call.jobs.submit("advice", tasks.A_HINT, tasks.advise, position.to_dict()))


@route("POST", "position/toml", plays=False)
def _position_toml(call: Call) -> object:
    return {"toml": call.form(PositionForm).to_toml()}


@route("POST", "book")
def _book(call: Call) -> object:
    """For each set of rules and language, it is written once."""
    rules = call.form(_BookForm).rules.to_dict()
    folder = call.books / f"{language()}-{tasks.digest_of(rules)[:12]}"
    if folder.is_dir():
        return {"state": "done", "result": {"folder": folder.name}}
    order = (tasks.write_book, folder, language(), rules)
    return call.jobs.status(call.jobs.submit("question", message("the book"), *order, again=True))


@route("GET", "jobs/{name}", plays=False)
def _job(call: Call) -> object:
    return call.jobs.status(call.jobs.find(call.name))


@route("POST", "jobs/{name}/cancel", plays=False)
def _cancel(call: Call) -> object:
    call.jobs.cancel(job := call.jobs.find(call.name))
    return call.jobs.status(job)
