"""Every `sh` and `python` block in the README and the docs is run, in order, page by page."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from facevalue import Settings
from facevalue.problems import STATUSES
from tests.support.needs import PROJECT, program
from tests.support.photos import PAIR, PORTRAIT
from tests.support.processes import BIN

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [each for each in PAGES if BLOCK.search(each.read_text())], ids=lambda page: page.name
)
def test_examples_run(page, server, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(PORTRAIT)
    for folder in ("photos", "herald", "post"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "1.jpg").write_bytes(PORTRAIT)
        (tmp_path / folder / "2.jpg").write_bytes(PAIR)
    path = os.pathsep.join([str(BIN), str(Path(program("grpcurl")).parent), os.environ["PATH"]])
    for language, code in BLOCK.findall(page.read_text()):
        code = code.replace(":8000", f":{server.http_port}").replace(
            ":50051", f":{server.grpc_port}"
        )
        runner = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run(
            [*runner, code],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not heading or re.search(
            rf"(?im)^#+ {heading.replace('-', '.')}$", linked.read_text()
        ), heading


def test_every_setting_and_error_code_is_documented():
    deployment, api = (
        (PROJECT / "docs" / name).read_text() for name in ("deployment.md", "api.md")
    )
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in deployment] == []
    assert [code for code in STATUSES if f"`{code}`" not in api] == []
