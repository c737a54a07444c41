"""The names of the bundled policies' rules, as text shows them. Files, JSON and data frames keep the English."""

from collections.abc import Iterable

from guinote.engine.messages import say, translated


def shown(name: str) -> str:
    """In the language in force. A name of the user's own stays as it is."""
    return translated(name, "rule")


def translation_notes(names: Iterable[str]) -> list[str]:
    """If any is shown otherwise than a file must write it, a note that says so."""
    note = say(
        "In files and JSON, the rules of the bundled policies keep their English names: see `guinote policies casual`."
    )
    return [note] if any(shown(name) != name for name in names) else []
