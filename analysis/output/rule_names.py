"""Rule options, bundled policies and their rules, as a player reads them. Files and JSON keep the code names."""

from collections.abc import Iterable

from guinote.engine.game.rules import OPTIONS, Rules, nearest_preset
from guinote.engine.inputs.options import written
from guinote.engine.messages import in_context, say, translated

_PLAYERS = {
    "random": in_context("player", "Random"),
    "greedy": in_context("player", "Beginner"),
    "casual": in_context("player", "Casual"),
    "counter": in_context("player", "Trump counter"),
    "primer": in_context("player", "By the book"),
    "expert": in_context("player", "Expert"),
    "search": in_context("player", "Thinker"),
    "master": in_context("player", "Master"),
    "champion": in_context("player", "Champion"),
    "oracle": in_context("player", "Cheat"),
}
# An option that is not here is labelled with its meaning, and a value that is not here is shown as it is typed.
_OPTIONS = {
    "players": in_context("option", "Players"),
    "hand_size": in_context("option", "Cards in a hand"),
    "arrastre": in_context("option", "Arrastre"),
    "must_beat": in_context("option", "Duty to beat"),
    "partner_exempt": in_context("option", "No duty to beat the partner"),
    "undertrump": in_context("option", "Duty to trump even if it loses"),
    "swap_seven": in_context("option", "Swap of the seven"),
    "partner_sings": in_context("option", "The partner may sing"),
    "cantes_per_trick": in_context("option", "Cantes after a trick"),
    "sing_in_arrastre": in_context("option", "Singing in the arrastre"),
    "tute": in_context("option", "Tute"),
    "veinte": in_context("option", "Points for a veinte"),
    "cuarenta": in_context("option", "Points for the cuarenta"),
    "ultimas": in_context("option", "Points for the last trick"),
    "card_points": in_context("option", "Points of the cards"),
    "target": in_context("option", "Points to win"),
    "both_reach": in_context("option", "If both sides get there"),
    "minimum": in_context("option", "Least points without cantes"),
    "next_dealer": in_context("option", "Who deals next"),
    "figures": in_context("option", "Sota or Caballo"),
    "games_per_coto": in_context("option", "Games in a coto"),
    "cotos_to_win": in_context("option", "Cotos to win"),
}
_VALUES = {
    "basic": in_context("value", "Basic"),
    "aragon": in_context("value", "Aragón"),
    "fournier": in_context("value", "Fournier"),
    "true": in_context("value", "yes"),
    "false": in_context("value", "no"),
    "never": in_context("value", "none"),
    "scoring": in_context("value", "with points"),
    "any": in_context("value", "any"),
    "all": in_context("value", "all"),
    "one": in_context("value", "one"),
    "ultimas": in_context("value", "last trick"),
    "higher": in_context("value", "higher total"),
    "rotates": in_context("value", "next seat"),
    "last_trick": in_context("value", "last trick"),
    "vueltas": in_context("value", "last trick, in the vueltas only"),
    "sota": in_context("value", "Sota"),
    "caballo": in_context("value", "Caballo"),
    "game": in_context("value", "games"),
    "coto": in_context("value", "cotos"),
    "match": in_context("value", "matches"),
}


def shown(name: str) -> str:
    """In the language in force. A name of the user's own stays as it is."""
    return translated(name, "rule")


def translation_notes(names: Iterable[str]) -> list[str]:
    """If any is shown otherwise than a file must write it, a note that says so."""
    note = say(
        "In files and JSON, the rules of the bundled policies keep their English names: see `guinote policies casual`."
    )
    return [note] if any(shown(name) != name for name in names) else []


def option_name(option: str) -> str:
    return str(_OPTIONS.get(option, OPTIONS[option].meaning))


def value_name(value: object) -> str:
    """The label of a preset, or of a choice of an option."""
    return str(_VALUES.get(str(value).lower(), value))


def change_name(change: str) -> str:
    """Such as "Duty to beat: no", for `must_beat=false`."""
    option, _, value = change.partition("=")
    return f"{option_name(option)}: {value_name(value)}"


def rules_name(rules: Rules) -> str:
    """Such as "Aragón; Players: 2"."""
    preset, changes = nearest_preset(rules)
    return "; ".join([value_name(preset), *(change_name(f"{key}={written(value)}") for key, value in changes.items())])


def player_name(policy: str) -> str:
    """A policy of the user's own keeps its name."""
    name, slips, _ = policy.partition(":slip=")
    if name not in _PLAYERS:
        return policy
    return say("{player} with slips", player=_PLAYERS[name]) if slips else str(_PLAYERS[name])
