"""Names, truths and numbers, however people write them."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from decimal import Decimal
from numbers import Integral, Number, Real
from typing import Any

from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted, suggestion
from guinote.engine.messages import Text, in_context, message

DEFAULT_SEED = 1
TRUTHS = {"true": True, "yes": True, "si": True, "on": True, "false": False, "no": False, "off": False}

_CURLY_QUOTES = re.compile("[\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb]")
_INVISIBLE = re.compile(  # controls, marks of formatting, and spaces other than the plain and the no-break one
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ufe00-\ufe0f\ufeff]"
)
_SHORT_TRUTHS = dict.fromkeys("1yst", True) | dict.fromkeys("0nf", False)  # not words of the policy language
_UNDECODED = re.compile("[\udc80-\udcff]+")
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_NUMBER = re.compile(r"([+-]?(?:[0-9]{1,40}(?:\.[0-9]{1,40})?|\.[0-9]{1,40})(?:e[+-]?[0-9]{1,3})?)([kmg]?)")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:([.,])[0-9]{3}(?:\1[0-9]{3})+|(?: [0-9]{3})+)")
_THOUSAND_OR_DECIMAL = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3} ?[kmg]?")

_NOUNS = {
    "key": in_context("unknown name", "key"),
    "option": in_context("unknown name", "option"),
    "preset": in_context("unknown name", "preset"),
    "override": in_context("unknown name", "setting or param"),
    "policy": in_context("unknown name", "policy"),
    "unit": in_context("unknown name", "unit"),
    "format": in_context("unknown name", "format"),
    "level": in_context("unknown name", "level"),
    "language": in_context("unknown name", "language"),
    "report": in_context("unknown name", "report"),
    "question": in_context("unknown name", "question"),
    "declaration": in_context("unknown name", "declaration"),
    "card": in_context("unknown name", "scoring card"),
}


def readable(text: str) -> str:
    """`text` with the bytes that an ASCII locale left undecoded in an argument or a path read as UTF-8."""
    return _UNDECODED.sub(lambda run: run[0].encode(errors="surrogateescape").decode(errors="replace"), text)


def unaccented(text: str) -> str:
    """`text` in lower case, without accents or surrounding space."""
    letters = unicodedata.normalize("NFKD", readable(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).lower().strip()


def folded(name: str) -> str:
    """The one form of all the spellings of a name: `Últimas` is `ultimas`, and `must-beat` is `must_beat`."""
    return re.sub(r"[\s-]+", "_", unaccented(name))


def parse_name(given: object, known: Collection[str], what: str) -> str:
    """Which of the `known` names is meant. `what` says what they are names of."""
    if isinstance(given, str) and given in known:
        return given
    spelling = folded(given) if isinstance(given, str) else quoted(given)
    for name in known:
        if folded(name) == spelling:
            return name
    if isinstance(given, str):
        refuse_odd_characters(given)
    raise InputError(
        message(
            "unknown {what} {given}. {suggestion}",
            what=_noun(what),
            given=quoted(given),
            suggestion=suggestion(spelling, known),
        )
    )


def parse_keys(table: Mapping[Any, Any], known: Collection[str], what: str = "key") -> dict[str, Any]:
    """`table` with each key spelled as in `known`. Unknown and repeated keys are refused."""
    parsed: dict[str, Any] = {}
    for key, value in table.items():
        name = parse_name(key, known, what)
        if name in parsed:
            raise InputError(message("the {what} '{name}' is given twice. Keep one.", what=_noun(what), name=name))
        parsed[name] = value
    return parsed


def parse_assignment(text: str) -> tuple[str, str]:
    """The two halves of `KEY=VALUE`."""
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise InputError(message("{given} is not of the form KEY=VALUE.", given=quoted(text)))
    return key, value


def is_plain(value: object) -> bool:
    """Whether this is one text, number or truth, Python's or numpy's, and so can be compared with another."""
    return isinstance(value, str | Number) or getattr(value, "shape", None) == ()


def parse_truth(value: object) -> bool:
    """A truth, from `true`, `yes`, `sí`, `1` or their opposites."""
    if isinstance(value, str):
        if (truth := (TRUTHS | _SHORT_TRUTHS).get(folded(value))) is not None:
            return truth
        refuse_odd_characters(value)
    elif is_plain(value) and value in (True, False):
        return bool(value)
    raise InputError(message("{given} is not allowed: it must be true or false.", given=quoted(value)))


def parse_whole(value: object, low: int, high: int) -> int:
    """A whole number from `low` to `high`, given as a number or as `20`, `1_000`, `500k`, `2M` or `1e6`."""
    number = _number(value)
    if number is None or not low <= number <= high or number != int(number):
        raise InputError(
            message(
                "{given} is not allowed: it must be a whole number from {low:_} to {high:_}.",
                given=quoted(value),
                low=low,
                high=high,
            )
        )
    return int(number)


def parse_fraction(value: object) -> float:
    """A number from 0 to 1, given as a number or as `0.2`, `0,2` or `20%`."""
    number: Decimal | int | None
    if isinstance(value, str) and value.strip().endswith("%"):
        percent = _number(value.strip().removesuffix("%"))
        number = None if percent is None else Decimal(percent) / 100
    else:
        number = _number(value)
    if number is None or not 0 <= number <= 1:
        raise InputError(
            message("{given} is not allowed: it must be from 0 to 1, such as 0.2 or 20%.", given=quoted(value))
        )
    return float(number)


def parse_games(value: object) -> int:
    """How many games to play."""
    with located("games"):
        return parse_whole(value, 1, limits.GAMES)


def parse_seed(value: object) -> int:
    """A seed that the kernel can take; for None, the default."""
    with located("seed"):
        return DEFAULT_SEED if value is None else parse_whole(value, 0, limits.SEED)


def refuse_odd_characters(text: str) -> None:
    """Word processors and web pages put in curly quotes and invisible characters, which nobody would find unaided."""
    if found := _CURLY_QUOTES.search(text):
        raise InputError(
            message('curly quotes ({mark}) are not understood. Use straight quotes (") or none.', mark=found[0])
        )
    if found := _INVISIBLE.search(text):
        name = f"U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".strip()
        before = text[: found.start()].rpartition("\n")[2][-20:].strip()
        where = message("after {text}", text=quoted(before)) if before else message("at the start")
        raise InputError(
            message("there is an invisible character ({name}) {where}. Delete it.", name=name, where=where)
        )


def refuse_ambiguous_number(text: str) -> None:
    """`1.000` is a thousand in Spain and one in England, and `1,000` the other way round."""
    if _THOUSAND_OR_DECIMAL.fullmatch(text):
        raise InputError(
            message(
                "'{text}' is ambiguous: the mark could separate thousands or decimals. Write {plain} or {spaced} "
                "for thousands.",
                text=text,
                plain=re.sub("[.,]", "", text),
                spaced=re.sub("[.,]", "_", text),
            )
        )


def _noun(what: str) -> Text:
    """An argument's own name, such as `render_mode`, has no entry."""
    return _NOUNS.get(what, what)


def _number(value: object) -> Decimal | int | None:
    """The exact finite number that `value` stands for, if any."""
    if isinstance(value, bool):
        return None
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        value = f"{float(value):.16e}"
    if not isinstance(value, str):
        return None
    text = unaccented(value)
    refuse_odd_characters(text)
    refuse_ambiguous_number(text)
    if _THOUSANDS.fullmatch(text):
        text = re.sub("[., ]", "", text)
    match = _NUMBER.fullmatch(re.sub(r"(?<=[0-9])(_(?=[0-9])| (?=[kmg]))", "", text).replace(",", "."))
    return Decimal(match[1]) * _MULTIPLES[match[2]] if match else None
