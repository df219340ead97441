"""Python source with its credentials masked. Every line stays where it was, and the code still parses."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from headwater.model.redaction import (
    MASK,
    is_secret_name,
    may_hold_secret,
    without_credentials,
    without_secrets,
)
from headwater.python.files import ProgramFile

_LITERAL = re.compile(
    r"""(?P<opening>[a-zA-Z]{0,2}(?P<quote>\"\"\"|'''|"|'))(?P<text>.*)(?P=quote)""", re.DOTALL
)
_COMMENT = re.compile(r"#[^\r\n]*")
# In these calls and variables, a name such as `password` is a column's, and what it is given is another name.
_OF_COLUMNS = re.compile(
    r"renam|agg|assign|astype|select|col(?:umn)?s?(?:_|\b)|mapping|fields|dtype|schema", re.I
)
_TAKES_DEFAULT = {"get", "getenv", "setdefault", "set", "option", "config", "add_argument"}
_TAKES_LOGIN = re.compile(r"auth|login|credential", re.IGNORECASE)
# A name that marks a login, or an escape that may spell anything.
_MAY_HIDE = re.compile(r"auth|login|\bpass\s*[=:\"']|\\[xuUN0-7\n]", re.IGNORECASE)
_SEAM = re.compile(r"""["']\s*[rbfu]{0,2}["']""")  # of two literals that are one string
_HOOK = re.compile(r"\bhook\b|(?<![bB])Hook\b|hooks(?=\.\w+ import)")  # Airflow's, which are no webhooks

_String = ast.Constant | ast.JoinedStr


def without_secret_strings(file: ProgramFile) -> str:
    """Raises SyntaxError if the file does not parse."""
    text, pieces, end = file.text, [], 0
    if file.tree and not _is_suspect(text):
        return text
    for node, is_secret in sorted(_strings(file.tree), key=lambda each: (each[0].lineno, each[0].col_offset)):
        start, stop = file.bounds(node)
        pieces += [_without_comments_secrets(text[end:start]), _masked(node, text[start:stop], is_secret)]
        end = stop
    return "".join([*pieces, _without_comments_secrets(text[end:])])


def _is_suspect(text: str) -> bool:
    """A quick look, which spares most files the walk over their syntax trees."""
    plain = _HOOK.sub("", text)
    return bool(_MAY_HIDE.search(text)) or may_hold_secret(f"{plain}\n{_SEAM.sub('', plain)}")


def _without_comments_secrets(code: str) -> str:
    return _COMMENT.sub(lambda found: without_credentials(found[0]), code) if "#" in code else code


def _masked(node: _String, literal: str, is_secret: bool) -> str:
    """A string as it is written. Where its own form cannot be kept, its lines at least are."""
    breaks, value = literal.count("\n"), _value(node)
    safe = MASK if is_secret and value else _safe(value)
    if safe == value:
        return literal
    if not is_secret and (found := _LITERAL.fullmatch(literal)):
        changed = f"{found['opening']}{_safe(found['text'])}{found['quote']}"
        with suppress(SyntaxError, ValueError):
            now = _value(ast.parse(f"({changed})", mode="eval").body)
            if changed.count("\n") == breaks and now == safe:
                return changed
    plain = repr(safe if isinstance(node, ast.Constant) else MASK)
    return f"({plain}{chr(10) * breaks})" if breaks else plain


def _safe(text: str) -> str:
    return without_credentials(without_secrets(text))


def _value(node: ast.AST) -> str:
    """Of an f-string, with a mask for each of its fields."""
    if isinstance(node, ast.JoinedStr):
        return "".join(_value(each) if isinstance(each, ast.Constant) else MASK for each in node.values)
    value = getattr(node, "value", "")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _strings(tree: ast.AST) -> Iterator[tuple[_String, bool]]:
    """Each string, and whether the code gives it a secret's name."""
    waiting: list[tuple[ast.AST, bool, bool]] = [(tree, False, False)]
    while waiting:
        node, is_secret, of_columns = waiting.pop()
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str | bytes):
                yield node, is_secret
        elif isinstance(node, ast.JoinedStr):
            yield node, is_secret and any(isinstance(each, ast.Constant) for each in node.values)
        else:
            of_columns = _is_of_columns(node) or (of_columns and not isinstance(node, ast.stmt))
            secrets = [] if of_columns else _secret_parts(node, is_secret)
            waiting += [(each, each in secrets, of_columns) for each in ast.iter_child_nodes(node)]


def _is_of_columns(node: ast.AST) -> bool:
    named = (
        node.func if isinstance(node, ast.Call) else node.targets[0] if isinstance(node, ast.Assign) else None
    )
    return named is not None and bool(_OF_COLUMNS.search(_name(named)))


def _secret_parts(node: ast.AST, is_secret: bool) -> list[ast.AST | None]:
    """Those of a node's children that are given a secret's name."""
    match node:
        case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=value):
            return [value] if _is_secret(target) else []
        case ast.keyword(arg=name, value=value):
            return [value] if is_secret or is_secret_name(name or "") or name == "auth" else []
        case ast.Dict(keys=keys, values=values):
            return [value for key, value in zip(keys, values, strict=True) if key and _is_secret(key)]
        case ast.arguments():
            pairs = [*zip([*node.posonlyargs, *node.args][::-1], node.defaults[::-1], strict=False)]
            given = [*pairs, *zip(node.kwonlyargs, node.kw_defaults, strict=True)]
            return [value for each, value in given if is_secret_name(each.arg)]
        case ast.Call(func=function, args=[first, *others]):
            has_default = _name(function) in _TAKES_DEFAULT and _is_secret(first)
            return [*others, *node.keywords] if has_default or _TAKES_LOGIN.search(_name(function)) else []
        case ast.Tuple() | ast.List() | ast.BoolOp() | ast.BinOp() | ast.IfExp() if is_secret:
            return list(ast.iter_child_nodes(node))
    return []


def _is_secret(node: ast.AST) -> bool:
    return is_secret_name(_name(node).lstrip("-"))


def _name(node: ast.AST) -> str:
    if isinstance(node, ast.Subscript):
        return _name(node.slice)
    found = getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "value", None)
    return found if isinstance(found, str) else ""
