"""What some tests need from outside. Without it they skip, except in CI, where they fail."""

import os
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    search = os.pathsep.join([str(PROJECT / ".tools" / "bin"), os.environ["PATH"]])
    return shutil.which(name, path=search) or _missing(f"{name} is not installed; see .ci/run")


def research_data():
    folder = PROJECT.parent / "shared" / "data"
    return folder if folder.is_dir() else _missing(f"the research data is not in {folder}")
