"""A running site's API. Replies are its JSON, except for results."""

import io
import os
import time
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import httpx
import pandas as pd

from evalsite.common.errors import InputError, file_errors
from evalsite.library.analysis import Analysis
from evalsite.library.shown import Shown
from mtcore.files.archives import is_clutter

File = str | os.PathLike[str]
Json = dict[str, Any]


class ApiError(Exception):
    """The site refused a request. The message is its reason."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"{status}: {reason}")
        self.status = status


class EvaluationResults(Shown):
    """`systems` has the mean rank, and then a column of scores for each test set, by its name."""

    def __init__(self, figures: Json) -> None:
        self.figures = figures
        self.conclusion: str = figures["conclusion"]
        self.warnings: list[str] = figures["warnings"]
        columns = ["mean_rank", *(column["name"] for column in figures["columns"])]
        rows = [[system["mean_rank"], *system["scores"].values()] for system in figures["systems"]]
        names = pd.Index([system["name"] for system in figures["systems"]], name="system")
        self.systems = pd.DataFrame(rows, names, columns, dtype=float)

    def _parts(self) -> tuple[str, pd.DataFrame, list[str]]:
        return self.conclusion, self.systems, self.warnings


class Client:
    """An answer that the site is still computing is awaited for up to `timeout` seconds."""

    def __init__(self, url: str, token: str, timeout: float = 600) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InputError(f"Give the site's whole address, such as https://{url}.")
        self._site = httpx.URL(url.rstrip("/").removesuffix("/api/v1") + "/")
        self._headers = {"Authorization": f"Token {token.strip()}"}
        self._timeout = timeout

    def __repr__(self) -> str:
        return f"Client({str(self._site)!r})"

    def get(self, route: str, **query: Any) -> Any:
        """Any route under /api/v1/, such as `campaigns/3/progress/`."""
        return self._send("GET", route, params=query or None).json()

    def post(self, route: str, **body: Any) -> Any:
        return _json(self._send("POST", route, json=body))

    def patch(self, route: str, **body: Any) -> Any:
        return _json(self._send("PATCH", route, json=body))

    def upload(self, route: str, files: Mapping[str, File | Iterable[File]], **fields: Any) -> Json:
        """Any route that takes files, which are given by their field. A folder goes as a zip."""
        parts = [(key, _part(path)) for key, paths in files.items() for path in _listed(paths)]
        return self._send("POST", route, data=fields, files=parts).json()

    def download(self, address: str, path: File | None = None) -> bytes:
        """A route such as `campaigns/3/ratings.csv`, or a link copied from a page."""
        content = self._send("GET", address).content
        if path is not None:
            Path(path).write_bytes(content)
        return content

    def upload_testset(
        self,
        name: str,
        source: File,
        references: File | Iterable[File] = (),
        outputs: Mapping[str, File] | None = None,
        documents: File | None = None,
        **fields: Any,
    ) -> Json:
        """`outputs` are files by their system's name. `fields` are such as `target_lang`."""
        files = {"source": source, "reference": references, "documents": documents or ()}
        testset = self.upload("testsets/", files, name=name, **fields)
        for system, path in (outputs or {}).items():
            testset["outputs"].append(self.add_output(testset["id"], system, path))
        return testset

    def add_output(self, testset: int, system: str, file: File, **fields: Any) -> Json:
        return self.upload(f"testsets/{testset}/outputs/", {"file": file}, system=system, **fields)

    def upload_evaluation(
        self,
        name: str,
        files: File | Iterable[File],
        outputs: File | Iterable[File] = (),
        **fields: Any,
    ) -> Json:
        given = {"file": files, "outputs": outputs}
        return self.upload("evaluations/upload/", given, name=name, **fields)

    def add_system(self, evaluation: int, files: File | Iterable[File], **fields: Any) -> Json:
        """Its outputs for all of an evaluation's pairs. `fields` are such as `system`."""
        return self.upload(f"evaluations/{evaluation}/outputs/", {"file": files}, **fields)

    def create_campaign(self, name: str, testset: int, protocol: str, **settings: Any) -> Json:
        """A draft. Without `outputs`, it rates every system of the test set."""
        if "outputs" not in settings:
            outputs = self.get(f"testsets/{testset}/")["outputs"]
            settings["outputs"] = [output["id"] for output in outputs if not output["is_reference"]]
        return self.post("campaigns/", name=name, testset=testset, protocol=protocol, **settings)

    def launch(self, campaign: int) -> dict[str, str]:
        """Each rater's link, by their name."""
        raters = self.post(f"campaigns/{campaign}/launch/")["raters"]
        return {rater["name"]: rater["url"] for rater in raters}

    def results(self, campaign: int, **query: Any) -> Analysis:
        return Analysis(self.get(f"campaigns/{campaign}/results/", **query))

    def evaluation(self, evaluation: int, **query: Any) -> EvaluationResults:
        return EvaluationResults(self.get(f"evaluations/{evaluation}/", **query))

    def _send(self, method: str, address: str, **content: Any) -> httpx.Response:
        url = self._site.join("api/v1/").join(address)
        if (url.scheme, url.netloc) != (self._site.scheme, self._site.netloc):
            raise InputError(f"{address} is not on {self._site}, so the token is not sent there.")
        deadline = time.monotonic() + self._timeout
        while True:
            reply = httpx.request(
                method, url, headers=self._headers, timeout=self._timeout, **content
            )
            # Only a question is safe to repeat.
            if method != "GET" or reply.status_code != 503 or time.monotonic() > deadline:
                break
            pause = reply.headers.get("Retry-After", "")
            time.sleep(min(int(pause) if pause.isdecimal() else 5, self._timeout))
        if not reply.is_success:
            raise ApiError(reply.status_code, _reason(reply))
        return reply


def _json(reply: httpx.Response) -> Any:
    return reply.json() if reply.content else None


def _reason(reply: httpx.Response) -> str:
    if reply.is_redirect:
        return f"The site leads on to {reply.headers['Location']}. Check the address."
    if not reply.headers.get("Content-Type", "").startswith("application/json"):
        return reply.reason_phrase
    causes = reply.json()
    return causes.get("detail") or "; ".join(f"{key}: {cause}" for key, cause in causes.items())


def _listed(paths: File | Iterable[File]) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _part(path: Path) -> tuple[str, bytes]:
    with file_errors(path):
        if not path.is_dir():
            return path.name, path.read_bytes()
        name, packed = path.resolve().name, io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for file in sorted(path.rglob("*")):
                inside = file.relative_to(path).as_posix()
                if file.is_file() and not is_clutter(inside):
                    archive.write(file, f"{name}/{inside}")
        return f"{name}.zip", packed.getvalue()
