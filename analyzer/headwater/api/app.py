"""Puts the application together."""

from typing import Any

from fastapi import FastAPI

import headwater
from headwater.api import routes
from headwater.api.authentication import Authentication, HostLogin, Keyring
from headwater.api.bodies import BodyLimit
from headwater.api.compat.dagy import assets, catalog, runs
from headwater.api.compat.foundational import routes as foundational
from headwater.api.compat.google import routes as google
from headwater.api.dependencies import needs
from headwater.api.errors import ErrorReply, GoogleErrorReply, handle_errors
from headwater.api.headers import SafeHeaders
from headwater.api.locations import Locations
from headwater.api.pages import docs_page, explorer_files
from headwater.api.scopes import Scope
from headwater.api.settings import ServerSettings
from headwater.api.tokens import Tokens
from headwater.client import Store


def create_app(store: Store, token: str | None = None, host_login: HostLogin | None = None) -> FastAPI:
    """The API and the explorer over one store.

    The store's tokens are always accepted, and `token` grants every scope. With `host_login` the app is
    mounted in another, whose users it accepts in place of its own cookie.
    """
    settings = ServerSettings.of(store.project)
    app = FastAPI(
        title="Headwater",
        version=headwater.__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.locations = Locations(store, settings)
    app.state.is_mounted = host_login is not None

    for part in (*routes.STABLE, assets, runs, catalog, foundational):
        app.include_router(part.router, prefix="/api/v1", responses=_refusals(ErrorReply))
    for part in routes.OF_THE_EXPLORER:
        app.include_router(
            part.router,
            prefix="/api/v1/explorer",
            tags=["Explorer (not stable)"],
            dependencies=needs(Scope.LINEAGE),
            responses=_refusals(ErrorReply),
        )
    app.include_router(google.router, responses=_refusals(GoogleErrorReply))
    app.add_api_route("/docs", docs_page, include_in_schema=False)
    app.router.default = explorer_files()

    handle_errors(app)
    app.add_middleware(BodyLimit, megabytes=settings.max_body_mb)
    app.add_middleware(Authentication, keyring=Keyring(Tokens(store.files), token), host_login=host_login)
    app.add_middleware(SafeHeaders)  # the last to be added is the outermost
    return app


def _refusals(model: type) -> dict[int | str, dict[str, Any]]:
    return {"4XX": {"model": model, "description": "The request was refused."}}
