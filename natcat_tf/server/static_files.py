"""A page's own files."""

from pathlib import Path
from typing import Any

from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from natcat_tf.server.guards import PAGE_HEADERS


class PageFiles(StaticFiles):
    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder, html=True)

    def file_response(self, full_path: Any, *others: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *others, **options)
        response.headers.update(PAGE_HEADERS)
        if Path(full_path).suffix == ".js":  # Windows's registry may call it plain text.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
