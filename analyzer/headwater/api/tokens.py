"""Scoped tokens, kept in the store as a log of grants and revocations. Only their hashes are written."""

import hashlib
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from headwater.api.scopes import Scope
from headwater.model import times
from headwater.model.errors import InputError, NotFoundError
from headwater.store.files import Files
from headwater.store.log import TOKENS, Entry, Log

PREFIX = "hw_"
_NAME = re.compile(r"\w[\w.@-]{0,99}")


@dataclass(frozen=True)
class Token:
    name: str
    scopes: frozenset[Scope]
    created: int
    expires: int | None

    def to_dict(self) -> dict[str, Any]:
        created, expires = times.to_iso(self.created), times.to_iso(self.expires)
        return {"name": self.name, "scopes": sorted(self.scopes), "created": created, "expires": expires}

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= times.now()


class Tokens:
    def __init__(self, files: Files) -> None:
        self._log = Log(files, TOKENS)

    def create(self, name: str, scopes: Collection[Scope], seconds: int | None = None) -> str:
        """Grant a token, and give its secret. Nothing can show the secret again."""
        if not _NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot name a token. Use up to 100 letters, digits and . _ - @")
        secret = new_secret()
        expires = None if seconds is None else times.now() + seconds * times.SECOND

        def grant(entries: list[Entry]) -> Entry:
            if any(token.name == name for token in _standing(entries).values()):
                raise InputError(f"A token is already called {name!r}. Revoke it, or choose another name.")
            return {"grant": name, "sha256": _hash(secret), "scopes": sorted(scopes), "expires": expires}

        self._log.append(grant)
        return secret

    def revoke(self, name: str) -> None:
        def revocation(entries: list[Entry]) -> Entry:
            hashes = {token.name: digest for digest, token in _standing(entries).items()}
            if name not in hashes:
                advice = "The tokens are:" if hashes else "The store has none."
                raise NotFoundError(f"No token is called {name!r}. {advice}", sorted(hashes))
            return {"revoke": name, "sha256": hashes[name]}

        self._log.append(revocation)

    def all(self) -> list[Token]:
        """Those that are not revoked, oldest first."""
        return list(_standing(self._log.read()).values())

    def find(self, secret: str) -> Token | None:
        """The token with this secret, if it is in force at this moment."""
        token = _standing(self._log.read()).get(_hash(secret))
        return None if token is None or token.has_expired else token


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def _hash(secret: str) -> str:
    """A secret holds 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _standing(entries: list[Entry]) -> dict[str, Token]:
    tokens = {}
    for entry in entries:
        if "grant" in entry:
            scopes = frozenset(scope for scope in Scope if scope in entry["scopes"])
            tokens[entry["sha256"]] = Token(entry["grant"], scopes, entry["time"], entry["expires"])
        else:
            tokens.pop(entry["sha256"], None)
    return tokens
