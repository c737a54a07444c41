"""Single games: a game in progress, records and typed positions."""


def __getattr__(name: str) -> object:
    """Pickles of version 0.1 look for a record's classes here."""
    if name not in ("Cante", "Deal", "Record", "Trick"):
        raise AttributeError(name)
    from guinote.engine.records import format

    return getattr(format, name)
