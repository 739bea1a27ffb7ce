"""Python reprs as data. The text is parsed and never evaluated."""

import ast
import datetime
import re
from typing import Any

from tieout.evidence.numerals import read_decimal

_CONSTANTS = {
    **dict.fromkeys(("nan", "NaN", "NaT", "NA", "null")),
    "true": True,
    "false": False,
    "inf": "Infinity",
}
_MOMENTS = {"date": datetime.date, "datetime": datetime.datetime, "time": datetime.time}
_MAPPINGS = ("dict", "OrderedDict")
# These describe how a value is stored, and are no part of it.
_STORAGE_KEYWORDS = ("dtype", "tz", "tzinfo", "freq", "fold", "maxlen")
_ESCAPE = re.compile(r"\\(?:([\\'\"abfnrtvxuU0\n])|)")
_TOKEN = re.compile(
    r"""(?P<string>'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?)
      | <(?P<angled>[^<>\n]{1,300})>
      | (?<!\w)(?P<number>\.?\d[\d.]*+(?:[eE][+-]?\d++)?)(?P<stuck>[^\W\d])?
      | (?<=[^,\s(])(?P<gap>[ ])(?=\w++=)""",
    re.VERBOSE,
)
_ENUM = re.compile(r"\w+\.(\w+): (?:'([^']*)'|.+)")


def read_repr(text: str) -> Any:
    """The data that `text` is the repr of. Raises ValueError if it is anything else."""
    if re.match(r"\w+=", text):  # how a pydantic model prints
        text = f"fields({text})"
    try:
        return _value(ast.parse(_TOKEN.sub(_as_python, text), mode="eval").body)
    except (SyntaxError, TypeError, OverflowError, RecursionError, MemoryError) as error:
        raise ValueError("not a Python repr") from error


def _as_python(token: re.Match[str]) -> str:
    """Rewrites what reprs hold but the parser would refuse, round or warn about."""
    if string := token["string"]:
        return _ESCAPE.sub(lambda escape: escape[0] if escape[1] else "\\\\", string)
    if angled := token["angled"]:
        member = _ENUM.fullmatch(angled)
        return repr(member and (member[2] or member[1]))
    if token["gap"]:
        return ", "
    if token["stuck"]:
        raise ValueError("not a number")
    number = token["number"]
    return number if number.isdigit() and len(number) < 20 else f"Decimal('{number}')"


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=value):
            return "..." if value is Ellipsis else value
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            # JavaScript prints its keys without quotes.
            names = [key.id if isinstance(key, ast.Name) else _key(_value(key)) for key in keys]
            return dict(zip(names, map(_value, values), strict=True))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            number = _value(operand)
            return -number if isinstance(number, int) else read_decimal(f"-{number}")
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.Attribute(value=ast.Name() | ast.Attribute(), attr=name):
            return {"True_": True, "False_": False}.get(name, name)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name, value=ast.Name())):
            return _constructed(name, node)
    raise ValueError("not a literal")


def _key(key: Any) -> str:
    return " ".join(map(str, key)) if isinstance(key, list) else str(key)


def _constructed(name: str, call: ast.Call) -> Any:
    """What a constructor call stands for: its one argument, its fields, or both."""
    if name.endswith(("Error", "Exception")):
        raise ValueError("an exception reads best as text")
    values = [_value(argument) for argument in call.args]
    fields = {
        keyword.arg: _value(keyword.value)
        for keyword in call.keywords
        if keyword.arg and not (values and keyword.arg in _STORAGE_KEYWORDS)
    }
    if name in _MOMENTS:
        return _MOMENTS[name](*values, **fields)
    if name == "Decimal" and values:
        return read_decimal(str(values[0]))
    if name == "timedelta":
        return datetime.timedelta(*values, **fields)
    if name == "defaultdict":
        return values[-1] if values else {}
    if name in _MAPPINGS and values and isinstance(values[0], list):
        return {_key(key): value for key, value in values[0]}
    if not values:
        return fields or []
    if fields:
        return {name: values[0] if len(values) == 1 else values, **fields}
    return values[0] if len(values) == 1 else values
