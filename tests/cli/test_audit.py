import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lbpcore
from lbpcore.compat.opencv import LBPHFaceRecognizer_create
from lbpcore.experiments.demo import face_crops

FACES = face_crops(64, seed=3, size=128)
HOSTILE = '<script>alert(1)</script> "$faces" &amp;'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def write_lbph(count=4, **settings):
    recognizer = LBPHFaceRecognizer_create(**settings)
    recognizer.train(FACES[:count], range(count))
    recognizer.setLabelInfo(1, HOSTILE)
    recognizer.write("model.yml")


def likeness(number):
    with Image.open(f"out/face-{number + 1:04}.png") as picture:
        return np.corrcoef(np.ravel(picture), FACES[number].ravel())[0, 1]


@pytest.fixture
def others(write):
    for number, face in enumerate(FACES[4:]):
        write(f"others/{number}.png", face)


def test_an_lbph_model_gives_its_faces_in_a_private_page_whose_names_stay_text(cli):
    write_lbph()
    result = json.loads(cli("audit", "model.yml", "-o", "out", "--json").out)
    assert [face["name"] for face in result["faces"]] == ["(label 0)", f"{HOSTILE} (label 1)", "(label 2)", "(label 3)"]
    assert (result["accepted"], result["chance"]) == (1, 0.25)
    assert min(map(likeness, range(4))) > 0.7
    page = Page("out/report.html")
    assert HOSTILE in page.text
    assert "script" not in page.tags
    assert [link[:22] for link in page.links] == ["data:image/png;base64,"] * 4
    assert {path.stat().st_mode & 0o077 for path in (Path("out"), *Path("out").iterdir())} == {0}


def test_a_second_audit_needs_force_and_leaves_no_face_of_someone_removed(cli):
    write_lbph()
    cli("audit", "model.yml", "-o", "out")
    write_lbph(2)
    Image.fromarray(FACES[0]).save("out/face-mine.png")
    assert "--force" in cli("audit", "model.yml", "-o", "out").errors[0]
    assert cli("audit", "model.yml", "-o", "out", "--force").status == 0
    assert {path.stem for path in Path("out").iterdir()} == {"face-0001", "face-0002", "face-mine", "report"}


@pytest.mark.usefixtures("others")
def test_other_settings_ask_for_faces_and_learn_from_them(cli):
    write_lbph(radius=2, grid_x=5, grid_y=6)
    assert "give --faces" in cli("audit", "model.yml", "-o", "out").errors[0]
    assert not Path("out").exists()
    assert cli("audit", "model.yml", "-o", "out", "--faces", "others").status == 0
    assert np.mean(list(map(likeness, range(4)))) > 0.7


@pytest.mark.usefixtures("others")
@pytest.mark.parametrize(
    ("settings", "more"),
    [
        ([], []),
        (["--ordering", "3,1,0,2,7,6,5,4", "--normalize", "sqrt"], []),
        (["--points", 8, "--mapping", "uniform", "--grid", "4x4", "--size", 64], ["--faces", "others"]),
    ],
)
def test_a_features_file_is_audited_by_its_own_settings_and_a_sealed_one_by_its_key(settings, more, cli, write):
    for number in range(4):
        write(f"photos/{number}.png", FACES[number])
    cli("keygen", "key")
    assert cli("features", "photos", "-o", "f.npz", "--key", "key", *settings).status == 0
    assert "is sealed; give its key" in cli("audit", "f.npz", "-o", "out", *more).errors[0]
    assert cli("audit", "f.npz", "-o", "out", "--key", "key", *more).status == 0
    assert np.mean(list(map(likeness, range(4)))) > 0.7
    assert "Only someone with its key" in Page("out/report.html").text


def test_a_gallerys_faces_are_rebuilt_from_other_photos(cli, people, write):
    for person, number in np.ndindex(4, 6):
        write(f"others/{person}{number}.png", people[person, number])
    gallery = lbpcore.Gallery()
    gallery.add("Ada", people[0, 0][:, ::-1])
    gallery.save("gallery")
    assert "give --faces" in cli("audit", "gallery", "-o", "out").errors[0]
    result = json.loads(cli("audit", "gallery", "-o", "out", "--faces", "others", "--json").out)
    assert [(face["name"], face["accepted"]) for face in result["faces"]] == [("Ada", True)]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes(b""), "not an LBPH model"),
        (lambda path: path.write_bytes(b"PK\3\4 cut"), "not a file of features"),
        (lambda path: Image.fromarray(FACES[0]).save(path, "PNG"), "not an LBPH model"),
        (lambda path: lbpcore.save(lbpcore.KMeans(1).fit([[0.0]]), path), "not a gallery"),
        (lambda path: lbpcore.Gallery().save(path), "holds no templates"),
        (lambda path: None, "No such file"),
    ],
)
def test_any_other_file_gets_one_line(make, cause, cli):
    make(Path("file"))
    (error,) = cli("audit", "file").errors
    assert cause in error
    assert not Path("lbpcore-audit").exists()
