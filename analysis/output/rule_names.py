"""The names of the bundled policies' rules, as text shows them. Files, JSON and data frames keep the English."""

from collections.abc import Iterable

from guinote.engine.messages import LANGUAGES, language, lookup, say


def shown(name: str) -> str:
    """In the language in force. A name of the user's own stays as it is."""
    return name if language() == LANGUAGES[0] else str(lookup("help_policies.names.rules").get(name, name))


def translation_notes(names: Iterable[str]) -> list[str]:
    """If any is shown otherwise than a file must write it, a note that says so."""
    return [say("help_policies.names.note")] if any(shown(name) != name for name in names) else []
