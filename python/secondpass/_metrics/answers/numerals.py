"""Numbers as people and language models write them, brought to one spelling."""

from __future__ import annotations

import re
import unicodedata
from decimal import Context, Decimal, Inexact
from fractions import Fraction

from secondpass._base.scripts import HAN, KANA

_MAX_DIGITS = 300  # a longer number is compared as it is written
_NEAR = 60  # characters around a text's last digit, in which its last number is first sought
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_PLAIN_MARKS = str.maketrans("−–‒‐‑－﹣．٫٬⁄\u00a0\u2009\u202f", "-------..,/   ")

_GLYPHS = "¼-¾⅐-⅞"  # fractions in one character
_SEPARATOR = r"(?:,\\!|\{,\}|\\,|[,' ])"
_LAKHS = r"\d\d?(?:,\d\d)+,\d{3}"  # as in 1,00,000
_INTEGER = rf"(?:(?!0)\d{{1,3}}(?:{_SEPARATOR}\d{{3}})+|{_LAKHS})(?!\d)|\d+"
_DECIMAL = rf"(?:{_INTEGER})(?:\.\d+)?|(?<![\w.])\.\d+"
_BRACED = r"\{(?:[^{}]|\{[^{}]{0,30}\}){1,30}\}"
_ROOT = rf"\\sqrt(?:\[\d\])?(?:{_BRACED}|\d)|√\d+"
_NUMBER = re.compile(
    rf"""
    (?P<unit_power> \^ (?<=[^\W\d]\^|\}}\^) (?: -?\d+ | \{{-?\d+\}} )
                  | [23]\b (?: (?<=\b[cdkm]m.) | (?<=\bm.) | (?<=\bft.) ) )
    |
    (?! [a-zA-Z ] )  # only for speed
    (?P<bracket> [(\[] )?
    (?P<minus> (?: (?<![\w)\]}}%-]) | (?<=[{HAN}{KANA}]) ) - )?  # not the dash of 3-4 or COVID-19
    (?: \\?[$€£¥₹] )?
    (?P<body>
      (?: (?: (?P<whole> \d+ ) [ ]? )?
          (?: \\[dt]?frac \{{ (?P<top> -?(?:{_DECIMAL}) ) \}} \{{ (?P<bottom> {_DECIMAL} ) \}}
            | (?P<glyph> [{_GLYPHS}] )
            | (?<=\d[ ]) (?(whole) (?P<part> \d\d?/\d\d? ) (?!\d) | (?!) ) )
        | (?P<value> {_DECIMAL} )
          (?: (?: [eE] | [ ]? (?: [x×*·] | \\times | \\cdot ) [ ]? 10\^ (?P<brace> \{{ )? )
              (?P<exponent> [-+]?\d\d? ) (?!\d) (?(brace) \}} )
            | / (?P<divisor> {_DECIMAL} ) )?
        | (?P<formula> \\[dt]?frac (?: {_BRACED} | \d ){{2}} | {_ROOT} ) )
      # What makes it more than a plain number, as in 3:30, 2^10 or (1, 2).
      (?P<rest> (?: (?: [.:/] | [,^]-? | \{{,\}} ) \d+ | \^\{{-?\d+\}} | [⁰¹²³⁴-⁹]
                 | (?(bracket) ,[ ]-?\d+ | (?!) )
                 | [ ]? (?: {_ROOT} | \\pi\b | π ) )* )
    )
    (?: [ ] (?P<scale> (?i: {"|".join(_SCALES)} ) ) \b )?
    """,
    re.VERBOSE,
)
_DIGIT = re.compile(rf"[\d{_GLYPHS}]")
_UP_TO_LAST_DIGIT = re.compile(rf".*{_DIGIT.pattern}", re.DOTALL)
# The commonest kind, which needs no arithmetic: a whole number that ends the text, after a word or in a box.
_PLAIN = re.compile(r"(?:[a-zA-Z:=] \$?|\\boxed\{)(0|[1-9][0-9]*)(?:\.0+)?[}$.\s]*\Z")
_DECIMAL_COMMA = re.compile(r"(\d+|\d{1,3}(?:[. ]\d{3})+)(?:,|\{,\})(\d+)")
_SEPARATORS = re.compile(_SEPARATOR)
_LAYOUT = re.compile(r" |(?<=\\)[dt](?=frac)|\A0(?=\d:)")
_BRACED_NUMBER = re.compile(r"(\\sqrt|\^)\{(-?\d+)\}")


def last_number(text: str) -> str:
    """The last number, spelled so that equal numbers are equal strings, or "" if there is none."""
    head = _UP_TO_LAST_DIGIT.match(text)
    if head is None:
        return ""
    near = text.rfind(" ", 0, max(head.end() - _NEAR, 0)) + 1
    if plain := _PLAIN.search(text, near):
        return plain[1]
    for start in (near, 0):
        found = _NUMBER.finditer(text[start : head.end() + _NEAR].translate(_PLAIN_MARKS))
        if numbers := [number for number in found if _DIGIT.search(number["body"] or "")]:
            return _spelled(numbers[-1])
    return ""


def whole_number(text: str) -> str:
    """As `last_number`, for a text that is a plain number and nothing else."""
    number = _NUMBER.fullmatch(text.translate(_PLAIN_MARKS))
    return "" if number is None or number["unit_power"] or _size(number) is None else _spelled(number)


def _spelled(number: re.Match[str]) -> str:
    value = _size(number)
    if value is None:
        return _as_written(number)
    value *= Fraction(10) ** (int(number["exponent"] or 0) + _SCALES.get((number["scale"] or "").lower(), 0))
    if number["minus"]:
        value = -value
    if value.denominator == 1:
        return str(value.numerator)
    try:
        return format(Context(prec=_MAX_DIGITS, traps=[Inexact]).divide(*value.as_integer_ratio()), "f")
    except Inexact:
        return str(value)


def _as_written(number: re.Match[str]) -> str:
    body = _BRACED_NUMBER.sub(r"\1\2", _LAYOUT.sub("", number["body"]))
    body = body.replace("π", r"\pi").replace("√", r"\sqrt")
    return f"{number['minus'] or ''}{body} {number['scale'] or ''}".rstrip()


def _size(number: re.Match[str]) -> Fraction | None:
    """Without the sign and any power of ten. None for what can only be compared as it is written."""
    if len(number["body"]) > _MAX_DIGITS or number["formula"]:
        return None
    if number["rest"]:
        parts = None if number["bracket"] else _DECIMAL_COMMA.fullmatch(number["body"])  # (3,5) is a pair
        return None if parts is None else _value(f"{parts[1].replace('.', '')}.{parts[2]}")
    top, bottom = number["top"] or number["value"], number["bottom"] or number["divisor"] or "1"
    if number["glyph"]:
        top, bottom = unicodedata.normalize("NFKC", number["glyph"]).split("⁄")
    elif number["part"]:
        top, bottom = number["part"].split("/")
    return _value(number["whole"] or "0") + _value(top) / _value(bottom) if _value(bottom) else None


def _value(digits: str) -> Fraction:
    return Fraction(Decimal(_SEPARATORS.sub("", digits)))
