"""All that a route may ask for. None gets the request, through which it could reach the store itself."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request, Security
from fastapi.security import HTTPBearer, SecurityScopes
from starlette.convertors import PathConvertor, register_url_convertor

from headwater.api.scoped.store import ScopedStore
from headwater.api.scoped.view import ScopedView
from headwater.api.scopes import Scope


class _KeyConvertor(PathConvertor):
    """`{key:key}` in a path is a dataset's key, which may hold slashes and any other character."""

    regex = "(?s:.+)"


register_url_convertor("key", _KeyConvertor())


async def _store(request: Request) -> ScopedStore:
    locations = request.app.state.locations
    return ScopedStore(request.state.headwater_caller, locations, locations.own)


async def _body(request: Request) -> bytes:
    return await request.body()


async def _is_mounted(request: Request) -> bool:
    return bool(request.app.state.is_mounted)


StoreDep = Annotated[ScopedStore, Depends(_store)]
RawBody = Annotated[bytes, Depends(_body)]
IsMounted = Annotated[bool, Depends(_is_mounted)]
KeyQuery = Annotated[str, Query(description="A dataset's key, or a short name that fits only one.")]
Limit = Annotated[int, Query(ge=1, le=100_000)]
Offset = Annotated[int, Query(ge=0)]
_VERSION = "A version's number, or a time. By default the latest, with the events since."


def _view(store: StoreDep, version: Annotated[str | None, Query(description=_VERSION)] = None) -> ScopedView:
    return store.view(version)


ViewDep = Annotated[ScopedView, Depends(_view)]


class _ScopeCheck(HTTPBearer):
    """Checks the scopes of a caller who is already known, and names them in the OpenAPI document."""

    def __init__(self) -> None:
        super().__init__(scheme_name="token")

    async def __call__(self, request: Request, wanted: SecurityScopes) -> None:  # type: ignore[override]
        request.state.headwater_caller.require(*wanted.scopes)


_check_scopes = _ScopeCheck()


def needs(*scopes: Scope) -> list[Any]:
    """The `dependencies` of a route or a router that only callers with all these scopes may use."""
    return [Security(_check_scopes, scopes=[scope.value for scope in scopes])]
