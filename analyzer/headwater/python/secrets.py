"""Python source with its credentials masked. Every line stays where it was, and the code still parses."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from headwater.model.redaction import (
    MASK,
    is_secret_name,
    may_hold_secret,
    secret_arguments,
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
# Calls that take a name and then its value, and those that only wrap or recode a value.
_TAKES_DEFAULT = re.compile(
    r"get(?:env)?|(?:set|put)(?:default|env|_?property|_?conf|_?header)?|add_(?:argument|header)|option|text|config|conf|header",
    re.IGNORECASE,
)
_WRAPS = re.compile(r"\w*(?:en|de)code|Secret\w+|Field|Param|str|bytes|fromhex|quote(?:_plus)?|strip|format")
_TAKES_LOGIN = re.compile(r"auth|login|credential", re.IGNORECASE)
_TAKES_KEY = re.compile(
    r"(?:set|add)_?(?:password|key)|Fernet|SecretStr|Github|(?:hmac|AES)\.new|jwt\.(?:en|de)code"
)
# The place of the password among the arguments of calls that take it by position.
_PASSWORD_PLACES = {
    **dict.fromkeys(("cx_Oracle.connect", "oracledb.connect"), 1),
    **dict.fromkeys(("pymysql.connect", "MySQLdb.connect", "pymssql.connect", "jaydebeapi.connect"), 2),
    **dict.fromkeys(("FTP", "FTP_TLS", "ftplib.FTP", "ftplib.FTP_TLS", "Minio", "minio.Minio"), 2),
}
_ORACLE_LOGIN = re.compile(r"^(\w+/)[^@\s]+(?=@)")
# Words in lower case that mark a login.
_LOGIN_WORDS = ["auth", "login", "oracle", "ftp", "minio", "'-p", '"-p', "fernet", "github", "jwt.", "aes."]
_LOGIN_WORDS += ["mssql", "jaydebeapi", "key("]
_PASS = re.compile(r"pass(?<!\wpass)\s*[=:\"']")
_ESCAPE = re.compile(r"\\[xuUN0-7\n]")  # which may spell anything
_SEAM = re.compile(r"""["']\s*[rbfu]{0,2}["']""")  # of two literals that are one string
# Airflow's hooks are no webhooks. These patterns start with plain letters, which makes a search far quicker.
_HOOK = re.compile(r"ook(?:(?<=\bhook)\b|(?<=[^bB]Hook)\b|(?<=hook)s(?=\.\w+ import))")

_String = ast.Constant | ast.JoinedStr


def without_secret_strings(file: ProgramFile) -> str:
    """Raises SyntaxError if the file does not parse."""
    text, pieces, end = file.text, [], 0
    if file.tree and not _is_suspect(text):
        return text
    for node, shown in sorted(_strings(file.tree), key=lambda each: (each[0].lineno, each[0].col_offset)):
        start, stop = file.bounds(node)
        pieces += [_without_comments_secrets(text[end:start]), _masked(node, text[start:stop], shown)]
        end = stop
    return "".join([*pieces, _without_comments_secrets(text[end:])])


def _is_suspect(text: str) -> bool:
    """A quick look, which spares most files the walk over their syntax trees."""
    lower = text.lower()
    if any(word in lower for word in _LOGIN_WORDS) or _PASS.search(lower) or _ESCAPE.search(text):
        return True
    return may_hold_secret(_SEAM.sub("", _HOOK.sub("", text)))


def _without_comments_secrets(code: str) -> str:
    return _COMMENT.sub(lambda found: without_credentials(found[0]), code) if "#" in code else code


def _masked(node: _String, literal: str, shown: str | None) -> str:
    """A string as it is written. Where its own form cannot be kept, its lines at least are."""
    breaks, value = literal.count("\n"), _value(node)
    safe = shown if shown and value else _safe(value)
    if safe == value:
        return literal
    if not shown and (found := _LITERAL.fullmatch(literal)):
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


def _strings(tree: ast.AST) -> Iterator[tuple[_String, str | None]]:
    """Each string, and what to show in its place if the code around it marks it as a secret."""
    waiting: list[tuple[ast.AST, bool, bool]] = [(tree, False, False)]
    in_part: dict[ast.AST, str] = {}
    while waiting:
        node, is_secret, of_columns = waiting.pop()
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str | bytes):
                yield node, MASK if is_secret else in_part.get(node)
        elif isinstance(node, ast.JoinedStr):
            has_text = any(isinstance(each, ast.Constant) for each in node.values)
            yield node, MASK if is_secret and has_text else None
        else:
            in_part |= _secret_in_part(node)
            of_columns = _is_of_columns(node) or (of_columns and not isinstance(node, ast.stmt))
            secrets = [] if of_columns else _secret_parts(node, is_secret)
            waiting += [(each, each in secrets, of_columns) for each in ast.iter_child_nodes(node)]


def _secret_in_part(node: ast.AST) -> dict[ast.AST, str]:
    """What to show for a command's words, a string's last piece, and Oracle's `user/password@host`."""
    match node:
        case ast.List(elts=words) | ast.Tuple(elts=words):
            texts = [_value(each) if isinstance(each, _String) else MASK for each in words]
            return {words[place]: shown for place, shown in secret_arguments(texts).items()}
        case ast.BinOp(left=ast.Constant(value=str(lead)), right=ast.Constant(value=str(value)) as last):
            whole = lead.replace("%s", value) if isinstance(node.op, ast.Mod) else lead + value
            is_marked = lead == "-p" or (value in _safe(value) and value not in _safe(whole))
            return {last: MASK} if is_marked else {}
        case ast.Call(args=[ast.Constant(value=str(login)) as first, *_]) if (
            "connect" in _name(node.func).lower()
        ):
            return {first: _ORACLE_LOGIN.sub(rf"\1{MASK}", login)} if _ORACLE_LOGIN.match(login) else {}
    return {}


def _is_of_columns(node: ast.AST) -> bool:
    named = (
        node.func if isinstance(node, ast.Call) else node.targets[0] if isinstance(node, ast.Assign) else None
    )
    return named is not None and bool(_OF_COLUMNS.search(_name(named)))


def _secret_parts(node: ast.AST, is_secret: bool) -> list[ast.AST | None]:
    """Those of a node's children that are given a secret's name."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple()):
            return [node.value] if any(map(_is_secret, targets)) else []
        case (
            ast.Compare(left=ast.Name() | ast.Attribute() as target, comparators=[value])
            | ast.NamedExpr(target=target, value=value)
        ):
            return [value] if _is_secret(target) and isinstance(value, ast.Constant) else []
        case ast.Tuple(elts=[ast.Constant(value=str(name)), value]) if not is_secret:
            return (
                [value] if is_secret_name(name) and re.search(r"[.-]", name) else []
            )  # a setting or a header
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
        case ast.Call():
            return [*_secret_arguments(node, is_secret)]
        case ast.Attribute(value=value) if is_secret:
            return [value]
        case ast.Tuple() | ast.List() | ast.BoolOp() | ast.BinOp() | ast.IfExp() if is_secret:
            return list(ast.iter_child_nodes(node))
    return []


def _secret_arguments(call: ast.Call, is_secret: bool) -> list[ast.AST]:
    name, arguments = _name(call.func), call.args
    dotted = f"{_name(call.func.value)}.{name}" if isinstance(call.func, ast.Attribute) else name
    if is_secret and _WRAPS.fullmatch(name):
        if isinstance(call.func, ast.Attribute) and isinstance(call.func.value, _String | ast.Call):
            return [call.func]
        return [*arguments[:1], *(each for each in call.keywords if each.arg == "default")]
    if place := _PASSWORD_PLACES.get(dotted):
        return [*arguments[place : place + 1]]
    if _TAKES_KEY.fullmatch(name) or _TAKES_KEY.fullmatch(dotted):
        return [*arguments]
    if arguments and (
        _TAKES_LOGIN.search(name) or (_TAKES_DEFAULT.fullmatch(name) and _is_secret(arguments[0]))
    ):
        return [*(arguments[1:] or arguments[: "login" in name.lower()]), *call.keywords]
    return []


def _is_secret(node: ast.AST) -> bool:
    return is_secret_name(_pieced(node).lstrip("-"))


def _pieced(node: ast.AST) -> str:
    """A name that may be put together from pieces, with a letter for each that is not known."""
    if not isinstance(node, ast.JoinedStr | ast.BinOp):
        return _name(node)
    pieces, waiting = [], list[ast.AST]([node])
    while waiting:
        match each := waiting.pop():
            case ast.JoinedStr(values=values):
                waiting += reversed(values)
            case ast.BinOp(left=left, right=right):
                waiting += right, left
            case _:
                pieces.append(_value(each) if isinstance(each, ast.Constant) else "x")
    return "".join(pieces)


def _name(node: ast.AST) -> str:
    if isinstance(node, ast.Subscript):
        return _name(node.slice)
    found = getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "value", None)
    return found if isinstance(found, str) else ""
