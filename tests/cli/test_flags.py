import pytest
from typer.testing import CliRunner

from facevalue.cli.main import app

SCORE = "score photos --out a.csv --warp-dir warped"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (f"{SCORE} --trust-shift -1 --trust-shift 1", "use `facevalue stimuli`"),
        (f"{SCORE} --distance 1 --distance=2", "use `facevalue stimuli`"),
        (f"{SCORE} --shift age=1 --shift Age=2", "use `facevalue stimuli`"),
        (f"{SCORE} --trust-shift 1 --shift trustworthy=-1", "use `facevalue stimuli`"),
        (f"{SCORE} --trust-shift 1 --out b.csv", "more than once"),
        ("predict a.jpg --age 20 --age 60", "more than once"),
        ("predict a.jpg --viewer age=20 --viewer age=60", "more than once"),
        ("predict a.jpg --age 20 --viewer age=60", "--age gives that field too"),
        ("traits --encoder best --encoder fast", "more than once"),
        ("stimuli photos --out set", "give levels"),
        ("stimuli photos --out set --trust-shift low,high", "must be a number"),
        ("stimuli photos --out set --distance 1 --hold happy", "needs --trust-shift"),
        ("stimuli photos --out set --trust-shift 1 --from-distance 1", "needs --distance"),
    ],
)
def test_a_flag_is_never_dropped_in_silence(line, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, line.split())
    assert done.exit_code == 2
    assert complaint in done.output
