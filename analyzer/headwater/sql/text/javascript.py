"""The SQL that a Snowflake procedure in JavaScript runs, as a script that puts the same texts together.

Only variables, strings and the blocks around them are read. Any other expression is a text that is not known.
"""

import re
from itertools import accumulate
from typing import NamedTuple

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|`(?:[^`\\]|\\.)*+`|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\w$]+|[=!<>+]=+|=>|\n|\S""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PASTE = re.compile(r"\$\{([^{}]*)\}")
_UNKNOWN = "unknown_text()"
_ENDS_EXPRESSION = {";", ",", ")", "]", "}"}
_READS_VALUES = {"getColumnValue", "getColumnValueAsString"}


class JavaScriptSql(NamedTuple):
    sql: str
    is_whole: bool  # no statement runs after a value has been read from the rows of another


def as_script(code: str) -> JavaScriptSql:
    """
    >>> print(as_script('var q = "DELETE FROM " + NAME; snowflake.execute({sqlText: q});').sql)
    BEGIN
    q_ := 'DELETE FROM ' || NAME;
    EXECUTE IMMEDIATE q_;
    END
    """
    tokens = [each for each in _TOKEN.findall(code) if not each.startswith(("//", "/*"))]
    runners, lines = _runners(tokens), ["BEGIN"]
    closers: list[str] = []
    opener = ""  # the keyword that the next block belongs to
    for index, token in enumerate(tokens):
        before, after = tokens[index - 1], "".join(tokens[index + 1 : index + 2])
        if token in ("if", "else", "for", "while", "do", "catch", "function", "switch", "=>"):
            opener = token
        elif token == "{":
            is_loop, is_block = opener in ("for", "while", "do"), before in (")", "else", "do", "=>", "\n")
            if opener and is_block:
                lines.append("LOOP" if is_loop else "IF (true) THEN")
            closers.append(("END LOOP;" if is_loop else "END IF;") if opener and is_block else "")
            opener = "" if is_block else opener
        elif token == "}" and closers:
            lines += filter(None, [closers.pop()])
        elif after in ("=", "+=") and token.isidentifier() and before != ".":
            kept = f"{_variable(token)} || " if after == "+=" else ""
            line = f"{_variable(token)} := {kept}{_expression(tokens, index + 2)};"
            lines.append(f"IF (true) THEN {line} END IF;" if opener in ("if", "else") else line)
        elif token.strip("'\"") == "sqlText" and index not in runners.values():
            lines.append(f"EXECUTE IMMEDIATE {_expression(tokens, index + 2 * (after == ':'))};")
        elif token in runners and after == "(" and before != "function":
            lines.append(f"EXECUTE IMMEDIATE {_expression(tokens, index + 2)};")
        elif token == "of" and after.isidentifier():
            lines.append(f"{_variable(before)} := {_variable(after)}[i];")
        elif token == "push" and before == "." and tokens[index - 2].isidentifier():
            lines.append(f"{_variable(tokens[index - 2])}[i] := {_expression(tokens, index + 2)};")
        elif token == ";" and opener in ("if", "else"):
            opener = ""
    if "snowflake" in tokens and not any(each.startswith("EXECUTE") for each in lines):
        lines.append(f"EXECUTE IMMEDIATE {_UNKNOWN};")
    first_read = next((index for index, each in enumerate(tokens) if each in _READS_VALUES), len(tokens))
    is_whole = {"sqlText", *runners}.isdisjoint(tokens[first_read:])
    return JavaScriptSql("\n".join([*lines, "END"]), is_whole)


def _runners(tokens: list[str]) -> dict[str, int]:
    """The functions that only run their first argument, each with the place of its `sqlText`."""
    found, function, parameter = {}, "", ""
    for index, token in enumerate(tokens):
        following = tokens[index + 1 : index + 4]
        if token == "function" and following[1:2] == ["("] and len(following) == 3:
            function, parameter = following[0], following[2]
        elif token == parameter and following[:1] in (["="], ["+="]):
            parameter = ""
        elif token == "sqlText" and following[:2] == [":", parameter] and following[2:] != ["+"]:
            found[function], parameter = index, ""
    return found


def _expression(tokens: list[str], start: int) -> str:
    """The terms of the sum that starts here, joined as SQL joins strings."""
    terms: list[list[str]] = [[]]
    depth = 0
    for index in range(start, len(tokens)):
        token = tokens[index]
        if token == "\n":
            following = next((each for each in tokens[index : index + 20] if each != "\n"), "")
            if not depth and terms[-1] and following not in ("+", ".", "?", ":"):
                break
        elif not depth and token in _ENDS_EXPRESSION:
            break
        elif not depth and token == "?":
            return _UNKNOWN
        elif not depth and token == "+":
            terms.append([])
        else:
            depth += (token in "([{") - (token in ")]}")
            terms[-1].append(token)
    return " || ".join(map(_term, terms))


def _term(tokens: list[str]) -> str:
    if tokens[:1] == ["["] and tokens[-1] == "]":
        depths = accumulate((each in "([{") - (each in ")]}") for each in tokens)
        starts = [n + 1 for n, depth in enumerate(depths) if depth == 1 and (n == 0 or tokens[n] == ",")]
        starts = [n for n in starts if set(tokens[n:-1]) - {"\n"}]
        return f"[{', '.join(_expression(tokens, n) for n in starts)}]"
    if len(tokens) == 4 and tokens[1::2] == ["[", "]"] and tokens[0].isidentifier() and tokens[2].isalnum():
        return f"{_variable(tokens[0])}[{_variable(tokens[2])}]"
    if len(tokens) != 1:
        return _UNKNOWN
    [token] = tokens
    if token[0] not in "`'\"":
        return _variable(token) if token.isidentifier() else _UNKNOWN
    parts = _PASTE.split(token[1:-1]) if token[0] == "`" else [token[1:-1]]
    return " || ".join(
        _term([part.strip()] if part.strip().isidentifier() else []) if n % 2 else _string(part)
        for n, part in enumerate(parts)
    )


def _variable(name: str) -> str:
    """A parameter is written in capitals. Any other name gets a suffix, since it may be a keyword of SQL."""
    return name if name.isupper() else f"{name}_"


def _string(written: str) -> str:
    text = _ESCAPE.sub(
        lambda found: {"n": "\n", "t": " ", "r": " ", "\n": ""}.get(found[1], found[1]), written
    )
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
