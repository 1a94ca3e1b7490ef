"""How one request's time grows with its size, in process and on all cores."""

import statistics
import time
from contextlib import suppress
from functools import partial
from itertools import product

from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks.inputs import Inputs
from facevalue import FaceValueError, Predictor, Settings
from facevalue.schema import Options
from facevalue_models.markdown import table
from tests.support.photos import encoded

_THINGS = ("ladder", "bicycle", "kettle", "tent", "lamp")


def median_ms(*works, repeats: int = 21) -> list[float]:
    """Taken in turns, so that a slow spell of the machine hits each alike."""
    times = [[] for _ in works]
    for _ in range(repeats):
        for work, taken in zip(works, times, strict=True):
            started = time.perf_counter()
            work()
            taken.append(time.perf_counter() - started)
    return [statistics.median(each) * 1000 for each in times]


def shapes(inputs: Inputs) -> str:
    small, large = inputs.phone_photo(864), inputs.phone_photo(3000)
    one, five = Image.new("RGB", (1280, 854), "grey"), Image.new("RGB", (1280, 854), "grey")
    for number, path in enumerate(inputs.portrait_files[:5]):
        for picture in (five,) if number else (one, five):
            picture.paste(
                Image.open(path).resize((426, 426)), (number % 3 * 426, number // 3 * 426)
            )
    one, five = encoded(one), encoded(five)

    # One BLAS thread, as the server and the command have.
    with threadpool_limits(1), Predictor(Settings(cache_ttl_s=0)) as predictor:
        predict, rated = (
            predictor.predict,
            [each.name for each in predictor.traits().traits if each.basis == "rated"],
        )
        assert predict(five).faces_found == 5
        pairs = {
            f"12 MP ({len(large) / 1e6:.1f} MB); 1 MP": (
                lambda: predict(large),
                lambda: predict(small),
            ),
            "five faces; one": (lambda: predict(five), lambda: predict(one)),
            "23 traits; one": (
                lambda: predict(small, traits=rated),
                lambda: predict(small, traits=rated[:1]),
            ),
            "distance sweep; none": (
                lambda: predict(small, include=["distance_sweep"]),
                lambda: predict(small),
            ),
        }
        rows = []
        for name, works in pairs.items():
            more, less = median_ms(*works)
            rows.append([name, f"{more:.1f}", f"{less:.1f}", f"{more / less:.2f}"])

        # Each must reach the sentence encoder, which text with a number does not.
        words = product(("lend", "sell", "borrow", "fix", "hide"), _THINGS)
        phrases = (f"would happily {verb} a {thing}" for verb, thing in words)
        new, known = median_ms(lambda: _read(predictor, next(phrases)), lambda: predict(small))
        rows.append(["a phrase never seen, alone; a photo", f"{new:.1f}", f"{known:.1f}", ""])

        warps = {
            "none": None,
            "trust": {"trust_shift": 1},
            "trust, holding two traits": {"trust_shift": 1, "hold": ["happy", "dominant"]},
            "distance": {"distance_m": 1.35, "from_distance_m": 0.4},
            "trust, as PNG": {"trust_shift": 1, "format": "png"},
        }
        whole = []
        for name, warp in warps.items():
            calls = (partial(predict, image, warp=warp) for image in (small, large))
            whole.append([name, *(f"{each:.0f}" for each in median_ms(*calls, repeats=5))])
    return table("One request", ["", "ms", "beside, ms", "ratio"], rows) + table(
        "A whole uncached request, with its checks", ["warp", "1 MP, ms", "12 MP, ms"], whole
    )


def _read(predictor: Predictor, phrase: str) -> None:
    with suppress(FaceValueError):
        predictor.check(Options(traits=[phrase]))
