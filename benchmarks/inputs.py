"""The photos that are timed, and where the peers are installed."""

import itertools
import json
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from facevalue.runtime import usable_cores
from tests.support.needs import PROJECT
from tests.support.photos import encoded, unseen

PEERS = PROJECT / "benchmarks" / "peers"
STOCK_PYTHON = PROJECT / "build/peers/stock/bin/python"
FRAMEWORKS_BIN = PROJECT / "build/peers/frameworks/bin"


@dataclass
class Inputs:
    data: Path
    scratch: Path

    @cached_property
    def portrait_files(self) -> list[Path]:
        """OMI faces as published, at 1024 px."""
        return (
            sorted((self.data / "omi-full-size").glob("*.jpg"))
            or sorted((self.data / "omi/images").glob("*.jpg"))[:50]
        )

    @cached_property
    def portraits(self) -> list[bytes]:
        return [path.read_bytes() for path in self.portrait_files]

    def fresh(self):
        """Portraits without end, each of which misses every cache."""
        return map(unseen, itertools.cycle(self.portraits))

    def phone_photo(self, width: int, quality: int = 90, noise: float = 3) -> bytes:
        """A portrait enlarged into a 3:4 frame, with the sensor noise that makes files large."""
        height = width * 4 // 3
        square = np.asarray(Image.open(self.portrait_files[0]).resize((width, width)))
        framed = np.pad(square, ((0, height - width), (0, 0), (0, 0)), "edge").astype(np.int16)
        grain = np.random.default_rng(0).normal(0, noise, (height, width, 1)).astype(np.int16)
        return encoded(
            Image.fromarray((framed + grain).clip(0, 255).astype(np.uint8)), quality=quality
        )

    def folder_of(self, count: int) -> Path:
        (folder := self.scratch / f"{count}-photos").mkdir()
        for number, image in zip(range(count), self.fresh(), strict=False):
            (folder / f"{number}.jpg").write_bytes(image)
        return folder


def ask_stock(task: str, paths: list[Path]):
    words = [STOCK_PYTHON, PEERS / "stock.py", task, str(usable_cores()), *paths]
    return json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL))
