"""Work spread over the cores, with a progress bar."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from facevalue.runtime import usable_cores

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def each(work: Callable[[_Item], _Result], items: Sequence[_Item], title: str) -> list[_Result]:
    pool = ThreadPoolExecutor(usable_cores())
    try:
        with threadpool_limits(1):
            return list(tqdm(pool.map(work, items), title, len(items), mininterval=1))
    finally:
        pool.shutdown(cancel_futures=True)
