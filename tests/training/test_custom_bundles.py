"""`facevalue-train`, end to end, on real photos and real ratings."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from facevalue import Predictor, Settings, errors
from facevalue.bundle.locations import shipped_weights
from facevalue.bundle.manifest import read_manifest
from facevalue.faces.networks import FaceNetworks
from facevalue.files.hashing import sha256_of
from facevalue.imaging.photo import Photo
from facevalue_models.datasets.rated import read_study
from facevalue_models.simulation.draping import drape, landmark_vertices
from facevalue_models.simulation.head_models import IctHeads
from facevalue_models.simulation.raster import Shot
from tests.support.processes import command, serving


def train(*words):
    done = command(*words, name="facevalue-train")
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.mark.timeout(900)  # hundreds of runs of `accurate` take minutes on an old processor
def test_a_bundle_from_londons_ratings_is_served_with_its_own_fields(data, tmp_path):
    london = read_study(data, "london")
    (photos := tmp_path / "photos").mkdir()
    for photo in london.photos[:25]:
        shutil.copy(photo, photos)
    options = ["--scale", 1, 7, "--trait", "Good looks", "--skip-missing"]
    table, out = data / "london/london_faces_ratings.csv", tmp_path / "bundle"
    printed = train("fit", photos, table, *options, "--out", out)
    (accuracy,) = json.loads((out / "accuracy.json").read_text())["traits"]
    row = next(line for line in printed.splitlines() if "Good looks | 25" in line)
    assert [accuracy["r"], accuracy["r2"]] == pytest.approx(
        list(map(float, row.split("|")[3:5])), abs=0.006
    )
    assert (accuracy["people"], accuracy["ratings"]) == (25, 25 * 2513)
    assert read_manifest(out).encoder == "accurate"
    assert "accuracy.json" in read_manifest(out).files

    from_omi = {
        sha256_of(path)
        for name in ("edits", "impressions/accurate")
        for path in (shipped_weights() / name).iterdir()
    }
    assert not from_omi & set(read_manifest(out).files.values())
    with serving(model_dir=out) as server, server.client("grpc") as client:
        assert [field.name for field in client.model().demographics] == ["sex", "sexpref", "age"]
        assert f"r {accuracy['r']:.2f}" in client.traits().traits[0].description
        unseen = [
            client.predict(photo).faces[0].impressions[0].score for photo in london.photos[50:]
        ]
        assert np.corrcoef(unseen, london.cells()["attractive"][50:])[0, 1] > 0.5
        own, opposite = (
            client.predict(
                london.photos[0], traits=["good looks", "ugly"], demographics={"rater_age": 60}
            )
            .faces[0]
            .impressions
        )
        assert (own.basis, own.demographics_used, opposite.score) == (
            "rated",
            ["age"],
            pytest.approx(100 - own.score, abs=0.11),
        )
        compared = client.compare(
            [london.photos[60], ImageOps.mirror(Image.open(london.photos[60]))]
        )
        gap, alone = compared.ranking[1].behind_best, compared.ranking[1].face.impressions[0]
        assert compared.verdict == "toss_up"
        assert gap.high - gap.low < 1.2 * (alone.high - alone.low)
        with pytest.raises(errors.UnknownTraitError):
            client.predict(london.photos[0], traits=["trustworthy"])


def test_distance_adapts_to_a_users_own_measurements(data, bundle, predictor, tmp_path):
    """The photos are simulated, and 'measured' from a mark that makes them read 1 per metre
    nearer."""
    heads, finder = IctHeads.load(data / "heads"), FaceNetworks.load(bundle).finder
    under, lines = landmark_vertices(heads, finder), ["image,person,distance_cm"]
    for person, path in enumerate(read_study(data, "london").photos[:6]):
        photo = Photo(path.read_bytes())
        head = drape(
            photo, finder.find(photo)[0].landmarks, 2, heads.person(), heads.triangles, under
        )
        for metres in (0.3, 0.6, 2):
            Image.fromarray(head.photograph(Shot(metres))).save(
                last := tmp_path / f"{person}-{metres}.png"
            )
            lines.append(f"{last.name},{person},{100 / (1 / metres + 1)}")
    (table := tmp_path / "distances.csv").write_text("\n".join(lines))
    out = tmp_path / "bundle"
    assert "18 photos of 6 people" in train("fit-distance", tmp_path, table, "--out", out)
    with Predictor(Settings(model_dir=out)) as adapted:
        before, after = (each.predict(last).faces[0] for each in (predictor, adapted))
    assert after.distance.meters < 0.7 * before.distance.meters
    assert after.impressions == before.impressions


def test_the_thesis_experiment_finds_1_over_distance_the_better_target(data, tmp_path):
    printed = train("evaluate", "--data", data, "--only", "thesis", "--out", tmp_path)
    on_distance, on_inverse = map(
        float, next(line for line in printed.splitlines() if "1.0 mm" in line).split("|")[2:4]
    )
    assert 0.6 < on_distance < 0.85 < on_inverse


def test_fit_does_not_start_from_the_non_commercial_encoder(tmp_path):
    words = ["fit", tmp_path, "ratings.csv", "--scale", 1, 7, "--out", tmp_path / "bundle"]
    refused = command(*words, "--encoder", "fast", name="facevalue-train")
    assert (refused.returncode, "non-commercial" in refused.stderr) == (2, True)
