"""Stands before every route, page and file, so that nothing is served without credentials."""

import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, urlencode

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, RedirectResponse
from starlette import types as asgi
from starlette.exceptions import HTTPException

from headwater.api.bodies import read_body
from headwater.api.caller import Caller, ForbiddenError
from headwater.api.errors import reply_to, route_path
from headwater.api.pages import sign_in_page
from headwater.api.scopes import ALL_SCOPES
from headwater.api.tokens import PREFIX, Tokens
from headwater.model.errors import HeadwaterError

# Tells who is signed in to the application in which Headwater is mounted, or None.
HostLogin = Callable[[Request], Awaitable[Caller | None]]

_SAFE_METHODS = ("GET", "HEAD")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_EXCHANGE_PATH, _SIGN_OUT_PATH = "/api/v1/auth/api-token", "/api/v1/auth/sign-out"


class Keyring:
    """The tokens that open this server: the store's, and perhaps one with every scope."""

    def __init__(self, tokens: Tokens, full_token: str | None) -> None:
        self._tokens, self._full_token = tokens, full_token

    async def holder(self, secret: str) -> Caller | None:
        if self._full_token and secrets.compare_digest(secret.encode(), self._full_token.encode()):
            return Caller("the server's token", ALL_SCOPES)
        if secret.startswith(PREFIX) and (token := await run_in_threadpool(self._tokens.find, secret)):
            return Caller(token.name, token.scopes)
        return None


class Authentication:
    def __init__(self, app: asgi.ASGIApp, keyring: Keyring, host_login: HostLogin | None) -> None:
        self._app, self._keyring, self._host_login = app, keyring, host_login

    async def __call__(self, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        answer = self._app
        if scope["type"] == "http":
            request = Request(scope, receive)
            try:
                answer = await self._admit(request)
            except (HeadwaterError, HTTPException) as error:
                answer = await reply_to(request, error)
        return await answer(scope, receive, send)

    async def _admit(self, request: Request) -> asgi.ASGIApp:
        if self._is_sign_in_link(request):
            return await self._sign_in(request)
        if request.method == "POST" and route_path(request) == _EXCHANGE_PATH:
            return await self._exchange(request)
        caller = await self._identify(request)
        if caller is None:
            return await self._refuse(request)
        if not (request.method in _SAFE_METHODS or _bearer(request) or _is_same_origin(request)):
            raise ForbiddenError(
                "A cookie can only write from Headwater's own pages. Send Authorization: Bearer TOKEN."
            )
        if request.method == "POST" and route_path(request) == _SIGN_OUT_PATH:
            return _signed_out(request, Response(status_code=204))
        request.state.headwater_caller = caller
        return self._app

    async def _identify(self, request: Request) -> Caller | None:
        if self._host_login:
            return await self._keyring.holder(_bearer(request)) or await self._host_login(request)
        return await self._keyring.holder(_bearer(request) or request.cookies.get(_cookie(request), ""))

    def _is_sign_in_link(self, request: Request) -> bool:
        is_page = request.method == "GET" and route_path(request) == "/"
        return is_page and not self._host_login and "token" in request.query_params

    async def _sign_in(self, request: Request) -> Response:
        """Move the token from the address to a cookie. After a dead link, nobody is signed in."""
        secret = request.query_params["token"].strip()
        if not await self._keyring.holder(secret):
            return _signed_out(request, await self._refuse(request))
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        redirect = RedirectResponse(f"./?{rest}" if rest else "./", 303)
        redirect.set_cookie(_cookie(request), secret, secure=request.url.is_secure, httponly=True)
        return redirect

    async def _exchange(self, request: Request) -> Response:
        """Foundational's client trades a key for a token. Here the key's secret is the token already."""
        secret = dict(parse_qsl((await read_body(request, 1)).decode("latin-1"))).get("client_secret", "")
        if await self._keyring.holder(secret):
            return JSONResponse({"access_token": secret})
        raise HTTPException(401, "client_secret: it must be a token in force.", _CHALLENGE)

    async def _refuse(self, request: Request) -> Response:
        was_wrong = bool(_bearer(request)) or "token" in request.query_params
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return sign_in_page(request, bool(self._host_login), was_wrong, _CHALLENGE)
        cause = "The token is unknown, expired or revoked." if _bearer(request) else "No token was sent."
        advice = "Send Authorization: Bearer TOKEN. `headwater token create` makes one."
        return await reply_to(request, HTTPException(401, f"{cause} {advice}", _CHALLENGE))


def _bearer(request: Request) -> str:
    """Foundational's client sends the token with no scheme before it."""
    header = request.headers.get("authorization", "").strip()
    scheme, _, rest = header.partition(" ")
    return rest.strip() if scheme.lower() == "bearer" else "" if rest else header


def _cookie(request: Request) -> str:
    """Browsers share cookies between ports, so two servers on one host need two names."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"headwater_{port}" if port.isascii() and port.isdigit() else "headwater"


def _signed_out(request: Request, response: Response) -> Response:
    response.delete_cookie(_cookie(request), secure=request.url.is_secure, httponly=True)
    return response


def _is_same_origin(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site over HTTPS and to loopback, and Origin with every write."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = headers.get("origin", "").partition("://")[2]
    return bool(origin) and origin in (headers.get("host"), headers.get("x-forwarded-host"))
