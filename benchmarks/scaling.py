"""The other endpoints, commands and training steps, at a usual size and at ten times that."""

import io
import time
from functools import partial
from itertools import islice

import grpc
import httpx
import numpy as np
from PIL import Image

from benchmarks.inputs import Inputs
from benchmarks.shapes import median_ms
from facevalue.bundle.shipped import networks_bundle
from facevalue.v1 import facevalue_pb2 as proto
from facevalue.v1.facevalue_pb2_grpc import FaceValueStub
from facevalue_models.datasets.rated import read_study
from facevalue_models.features import Extractor
from facevalue_models.impressions.corpus import VIEWS
from facevalue_models.impressions.ridge import FaceSpace
from facevalue_models.markdown import table
from tests.support.photos import encoded, unseen
from tests.support.processes import command, serving

_HEADER = ["work", "usual size", "s", "ten times, s", "ratio"]


def _row(name: str, size: int, prepare) -> list:
    """`prepare` takes a size and returns the work, which alone is timed."""
    taken = []
    for work in map(prepare, (size, 10 * size)):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return [name, size, *(f"{each:.3g}" for each in taken), f"{taken[1] / taken[0]:.1f}"]


def _command(*words, **options):
    def run() -> None:
        done = command(*words, **options)
        assert done.returncode == 0, done.stderr

    return run


def endpoints(inputs: Inputs) -> str:
    with (
        serving() as server,
        server.client() as client,
        server.client("grpc") as over_grpc,
        httpx.Client(base_url=server.url) as plain,
        grpc.insecure_channel(server.grpc_target) as channel,
    ):
        pages = ("/traits", "/model", "/metrics", "/readyz", "/openapi.json", "/docs", "/")
        fixed = {f"GET {path}": partial(plain.get, path) for path in pages}
        fixed |= {"ListTraits": over_grpc.traits, "GetModel": over_grpc.model}
        for name, each in (("HTTP", client), ("gRPC", over_grpc)):
            extras = partial(each.predict, inputs.portraits[0], include=["landmarks", "embedding"])
            fixed[f"landmarks and embedding of a cached photo, {name}"] = extras
        times = [
            [name, f"{ms:.1f}"] for name, ms in zip(fixed, median_ms(*fixed.values()), strict=True)
        ]

        def stream(count: int):
            items = [proto.PredictRequest(image=unseen(inputs.portraits[0])) for _ in range(count)]
            return lambda: list(FaceValueStub(channel).PredictStream(iter(items)))

        def traits(count: int):
            names = [each.name for each in client.traits().traits][-count:]
            return partial(client.predict, inputs.portraits[0], traits=[f"not {n}" for n in names])

        def photo(kind: str, megapixels: int):
            jpeg = inputs.phone_photo(round(864 * megapixels**0.5))
            return partial(client.predict, encoded(Image.open(io.BytesIO(jpeg)), kind))

        def compared(caller, count: int):
            return partial(caller.compare, list(islice(inputs.fresh(), count)))

        def warped(caller, megapixels: int):
            jpeg = unseen(inputs.phone_photo(round(864 * megapixels**0.5)))
            return partial(caller.predict, jpeg, warp={"trust_shift": 1}, include=["advice"])

        rows = [
            *(
                _row(f"{work}, {name}", size, partial(prepare, caller))
                for work, size, prepare in (
                    ("compare, photos", 2, compared),
                    ("a warp with advice, megapixels", 1, warped),
                )
                for name, caller in (("HTTP", client), ("gRPC", over_grpc))
            ),
            _row("PredictStream, photos", 20, stream),
            _row("/predict, new trait phrases", 6, traits),
            *(
                _row(f"/predict, {kind} megapixels", 1, partial(photo, kind))
                for kind in ("PNG", "WEBP")
            ),
        ]

    def several(count: int):
        return _command("predict", *inputs.folder_of(count).iterdir())

    def stimuli(count: int):
        out = inputs.scratch / f"set-of-{count}"
        return _command("stimuli", inputs.folder_of(count), "--trust-shift", "-1,1", "--out", out)

    rows.append(_row("facevalue predict, photos", 20, several))
    rows.append(_row("facevalue stimuli at two levels, photos", 5, stimuli))
    return table("Small calls", ["", "ms"], times) + table("At ten times the size", _HEADER, rows)


def training(inputs: Inputs) -> str:
    omi, folder = read_study(inputs.data, "omi"), inputs.data / "omi" / "images"

    def fit(faces: int):
        ratings = omi.ratings[omi.ratings["face"] < faces]
        names = np.array([photo.name for photo in omi.photos])[ratings["face"]]
        ratings.assign(image=names).drop(columns="face").to_csv(
            path := inputs.scratch / f"{faces}.csv", index=False
        )
        words = ("fit", folder, path, "--scale", 0, 100, "--out", path.with_suffix(""))
        return _command(*words, name="facevalue-train")

    def fit_distance(photos: int):
        lines = (
            f"{each.name},{n // 3},{n % 3 + 1}\n" for n, each in enumerate(omi.photos[:photos])
        )
        (path := inputs.scratch / "distances.csv").write_text(
            "image,person,distance_m\n" + "".join(lines)
        )
        return _command("fit-distance", folder, path, name="facevalue-train")

    def ridge(faces: int):
        random, width = np.random.default_rng(0), Extractor(networks_bundle("accurate")).width
        noise = random.standard_normal((faces, VIEWS, width), np.float32).astype(np.float16)
        targets, groups = random.normal(size=(faces, 23)), np.full(faces, "")
        return lambda: FaceSpace(noise).scorer(targets, groups)

    rows = [
        _row("fit, OMI's faces with all their ratings", 90, fit),
        _row("fit-distance, photos", 60, fit_distance),
        _row("one ridge fit, faces", 900, ridge),
    ]
    return table("Training at ten times the size", _HEADER, rows)
