"""What browsers are sent: the explorer's built files, and a few plain pages that have no script."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader
from starlette import types as asgi
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles

_TEMPLATES = Environment(
    loader=PackageLoader("headwater.api"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


class _Bundle(StaticFiles):
    async def get_response(self, path: str, scope: asgi.Scope) -> Response:
        try:
            response = await super().get_response(path, scope)
        except HTTPException:
            raise HTTPException(404, "There is no such route. /docs lists them.") from None
        response.headers["Cache-Control"] = "private, no-cache"
        return response


def explorer_files() -> asgi.ASGIApp:
    folder = Path(__file__).parent / "static"
    return GZipMiddleware(_Bundle(directory=folder, html=True, check_dir=False), compresslevel=5)


def docs_page(request: Request) -> HTMLResponse:
    """The OpenAPI document, for people."""
    document = request.app.openapi()
    sections: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            sections[operation.get("tags", ["Other"])[0]].append(operation | {"path": path, "method": method})
    return page("docs.html", document=document, sections=sections)


def page(
    template: str, code: int = 200, headers: Mapping[str, str] | None = None, **values: Any
) -> HTMLResponse:
    style = _TEMPLATES.get_template("page.css").render()
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    )
    text = _TEMPLATES.get_template(template).render(style=style, **values)
    return HTMLResponse(text, code, {"Content-Security-Policy": policy, **(headers or {})})


def sign_in_page(
    request: Request, is_mounted: bool, was_wrong: bool, headers: Mapping[str, str]
) -> HTMLResponse:
    kept = [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
    home = "../" * (request.scope.get("raw_path", b"/").count(b"/") - 1) or "./"
    login = None
    if is_mounted:
        mount = request.scope.get("root_path", "")
        back = urlencode({"next": f"{mount}/?{urlencode(kept)}"})
        login = f"{mount.rpartition('/')[0]}/api/v2/auth/login?{back}"
    return page("sign_in.html", 401, headers, login=login, was_wrong=was_wrong, kept=kept, home=home)


def cannot_start(request: Request) -> Response:
    """The cause may quote the settings, and nobody has signed in yet, so only the log has it."""
    if "text/html" in request.headers.get("accept", ""):
        return page("cannot_start.html", 503)
    return JSONResponse({"detail": "Headwater cannot start. The API server's log says why."}, 503)
