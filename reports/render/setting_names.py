"""Naming some of the grid's settings in few words."""

from collections.abc import Collection

from guinote.reports.render.voice import Voice
from guinote.reports.study.grid import Setting, house

_BROADEST_FIRST = ("players", "side", "preset", "table", "players_and_side", "preset_and_side", "setting")


def where(say: Voice, chosen: Collection[Setting], among: Collection[Setting]) -> str:
    """A phrase such as "with 2 players and for casual" that covers the `chosen` settings, and no others."""
    say = Voice(say.language).within("where")
    phrases, left = [], list(chosen)
    for message in _BROADEST_FIRST:
        named = {setting: say(message, setting=setting, preset=house(setting.rules)) for setting in among}
        for phrase in dict.fromkeys(named[setting] for setting in left):
            covered = {setting for setting in among if named[setting] == phrase}
            if covered <= set(chosen):
                phrases.append(phrase)
                left = [setting for setting in left if setting not in covered]
    return say.name(phrases)
