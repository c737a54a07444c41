"""Users' text in the cells of a CSV file."""


def as_text(text: str) -> str:
    """`text` such that a spreadsheet shows it, and does not run it as a formula."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return f"'{printable}" if printable.lstrip().startswith(("=", "+", "-", "@")) else printable
