"""The words for a bundled decision: its situation and its two choices, put together as the spot was."""

from guinote.reports.decisions.definition import AGAINST, FOLLOW, Decision
from guinote.reports.render.voice import Voice


def advice(say: Voice, decision: Decision, choice: int = FOLLOW, deal: str = "") -> str:
    """Such as "Leading in the arrastre with one trump: lead it", with no full stop."""
    return _voice(say, decision)("advice", deal or "both", choice=option(say, decision, choice))


def reading(say: Voice, decision: Decision) -> str:
    """The situation, and the choices that were set against each other."""
    choices = {"follow": option(say, decision, FOLLOW), "against": option(say, decision, AGAINST)}
    return _voice(say, decision)("reading", **choices)


def other_case(say: Voice, decision: Decision, choice: int) -> str:
    """The advice, straight after that for another case of the same situation."""
    case = Voice(say.language).within("decisions")(f"cases.{decision.case}")
    return _voice(say, decision)("other_case", case=case, choice=option(say, decision, choice))


def _voice(say: Voice, decision: Decision) -> Voice:
    say = Voice(say.language).within("decisions")
    when = say(f"{decision.name}.when")
    if decision.case:
        when = say("narrowed", when=when, case=say(f"cases.{decision.case}"))
    return say.within("phrases", when=when, after_a_comma=when[0].lower() + when[1:])


def option(say: Voice, decision: Decision, choice: int) -> str:
    """One of its two choices."""
    return Voice(say.language).within("decisions")(f"{decision.name}.{'follow' if choice == FOLLOW else 'against'}")
