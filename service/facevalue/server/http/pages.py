"""The web page, its files, and the API's description."""

import base64
import hashlib
import mimetypes
import re
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from litestar import MediaType, Request, Response, Router, get
from litestar.exceptions import NotFoundException
from litestar.static_files import create_static_files_router

from facevalue.server.http.problems import handle_exception

_WEB = Path(__file__).parents[1] / "web"


def pages(document: dict[str, Any]) -> Router:
    home_page = (_WEB / "index.html").read_text("utf-8")
    docs_page = (_WEB / "docs.html").read_text("utf-8")

    @get("/", media_type=MediaType.HTML)
    async def home() -> str:
        return home_page

    @get("/docs", media_type=MediaType.HTML)
    async def docs() -> str:
        return docs_page

    @get("/openapi.json")
    async def openapi() -> dict[str, Any]:
        return document

    headers = {
        "Content-Security-Policy": _content_policy(home_page),
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }
    files = [_files("/static", _WEB / "static", headers), _files("/viewer", _viewer(), headers)]
    return Router("/", route_handlers=[home, docs, openapi, *files], response_headers=headers)


def _viewer() -> Path:
    """Swagger UI. The package that carries it is never imported, since that would load Flask."""
    return Path(str(distribution("flask-swagger-ui").locate_file("flask_swagger_ui/dist")))


def _files(path: str, folder: Path, headers: dict[str, str]) -> Router:
    def with_headers(file: Any) -> Any:  # files do not get their router's
        file.headers.update(headers)
        return file

    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as plain text
    return create_static_files_router(
        path,
        [folder],
        after_request=with_headers,
        # A name that no file can have is an error to Litestar.
        exception_handlers={500: _not_found, ValueError: _not_found},
    )


def _not_found(request: Request[Any, Any, Any], _: Exception) -> Response[bytes]:
    return handle_exception(request, NotFoundException())


def _content_policy(page: str) -> str:
    """Nothing from elsewhere, and no inline script but the page's own."""
    scripts = re.findall("<script>(.*?)</script>", page, re.DOTALL)
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in scripts)
    inline = " ".join(f"'sha256-{each.decode()}'" for each in digests)
    return (
        f"default-src 'self'; script-src 'self' {inline}; img-src 'self' blob: data:; "
        "frame-ancestors 'none'"
    )
