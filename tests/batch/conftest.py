import pytest

from tests.support.photos import CAT, PAIR, PORTRAIT, unseen


@pytest.fixture
def archive(tmp_path):
    """Seven files that count, among some that do not."""
    files = {
        "Zo\u00eb at home.JPG": PORTRAIT,
        "=cmd(1).jpg": unseen(),
        "2024 [draft]/pair.jpeg": PAIR,
        "2024 [draft]/deep/really a jpeg.png": unseen(),
        "cat.jpg": CAT,
        "cut short.jpg": PORTRAIT[:9000],
        "empty.jpg": b"",
        **dict.fromkeys(
            (".DS_Store", "._cat.jpg", "Thumbs.db", "__MACOSX/x.jpg", "notes.txt"), b"x"
        ),
    }
    for name, content in files.items():
        (path := tmp_path / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return tmp_path / "archive"


@pytest.fixture
def many(tmp_path):
    (folder := tmp_path / "many").mkdir()
    for number in range(150):
        (folder / f"{number:03}.jpg").write_bytes(unseen())
    return folder
