"""Whatever a file holds, a reader gives a usable result or a ValueError that names the file."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lbpcore
from lbpcore import _core
from lbpcore.compat.opencv import LBPHFaceRecognizer_create
from lbpcore.images.png_chunks import PAYLOAD, chunk, find_chunks
from lbpcore.images.reading import read_picture
from lbpcore.images.writing import encode_png
from lbpcore.io import lfw
from lbpcore.io.scores import read_scores
from lbpcore.privacy.boxes import Rectangle
from lbpcore.privacy.envelope import attach, detach
from lbpcore.storage.model_file import read_model_file, write_model_file
from reference.formats import WRITERS

DATA = Path(__file__).parents[1] / "data"
FACE = np.uint8(np.indices((128, 128)).sum(axis=0) % 7 * 30)
KEY = bytes(range(200, 232))
PHOTO = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
USES = {
    "coupled": lambda model: model.invert(lbpcore.lbp(FACE[:8, :8])),
    "ksvd": lambda model: model.inverse_transform(model.transform(np.eye(3))),
    "kmeans": lambda model: (model.predict([[1.0]]), model.transform([[1.0]])),
    "template-inverter-linear": lambda model: model.invert([4.0, -1]),
    "template-inverter-dictionary": lambda model: model.invert([4.0, -1]),
    "lbp-faces": lambda model: model.compare(*model.transform([FACE, FACE.T])),
    "face-verifier": lambda model: (model.verify_aligned(FACE, FACE.T), model.threshold_at_far(0.1)),
    "gallery": lambda gallery: (gallery.names, gallery.search(gallery.verifier.transform(FACE))),
}


def attempt(read, path):
    """The result, or None for a refusal."""
    try:
        return read(path)
    except ValueError as error:
        message = str(error)
    assert path.name in message
    assert len(message) < 600
    return None


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:X does not have valid feature names")
@pytest.mark.parametrize(
    ("name", "version"),
    [*((name, 1) for name in USES), *((name, 2) for name in ("face-verifier", "gallery", "lbp-faces"))],
)
def test_a_model_with_any_entries_and_a_right_checksum(name, version, mutators, tmp_path):
    kind, values, arrays = read_model_file(DATA / f"{name}-format-{version}.safetensors")
    USES[name](lbpcore.load(DATA / f"{name}-format-{version}.safetensors"))
    path, refused = tmp_path / "model", 0
    for mutate in mutators:
        if mutate.random() < 0.5:
            write_model_file(path, mutate.value(kind) if mutate.random() < 0.1 else kind, mutate.value(values), arrays)
        elif isinstance(changed := mutate.value(arrays), dict) and "x" not in changed:
            write_model_file(path, kind, values, changed)
        if not path.exists() or (model := attempt(lbpcore.load, path)) is None:
            refused += 1
            continue
        with suppress(ValueError, TypeError):  # A bad setting is named when it is used, as if the user had set it.
            USES[name](model)
    assert refused > 0


def test_a_face_model_for_cpp_with_any_bytes_and_a_right_checksum(mutators):
    whole, refused = (DATA / "face-model-format-1.lbpface").read_bytes(), 0
    for mutate in mutators:
        body, checksum = mutate.bytes(whole[:-8]), 0xCBF29CE484222325
        for byte in body:
            checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
        try:
            arrays = _core.model_from_bytes(body + checksum.to_bytes(8, "little"))
            _core.FaceDescriptor({name: array for name, (array, _) in arrays.items()})
        except ValueError:
            refused += 1
    assert refused > 0


def test_a_model_with_any_bytes(mutators, tmp_path):
    original, path = DATA / "ksvd-format-1.safetensors", tmp_path / "model"
    for mutate in mutators:
        path.write_bytes(mutate.bytes(original.read_bytes()))
        if model := attempt(lbpcore.load, path):
            assert_array_equal(model.components_, lbpcore.load(original).components_)


@pytest.mark.parametrize("scheme", ["sealed", "glyph"])
def test_a_photo_with_any_bytes_or_any_payload(scheme, mutators, tmp_path):
    png, path = lbpcore.deappear(PHOTO, KEY, [(1, 1, 5, 5), (7, 2, 4, 6)], scheme), tmp_path / "photo.png"
    (record,), right = find_chunks(png, PAYLOAD), lbpcore.reappear(png, KEY)
    for mutate in mutators:
        for data in (mutate.bytes(png), png.replace(chunk(PAYLOAD, record), chunk(PAYLOAD, mutate.bytes(record)))):
            path.write_bytes(data)
            if (photo := attempt(lambda path: lbpcore.reappear(path, KEY), path)) is not None:
                assert_array_equal(photo, right)


@pytest.mark.parametrize("scheme", ["sealed", "glyph"])
def test_any_payload_from_someone_with_the_key(scheme, mutators, tmp_path):
    png, path = lbpcore.deappear(PHOTO, KEY, [(1, 1, 5, 5)], scheme), tmp_path / "photo.png"
    envelope, visible = detach("", png, KEY)[0], read_picture(png)
    for mutate in mutators:
        boxes = [Rectangle(*mutate.choices([0, 1, 1, 5, 5, 12, 2**32 - 1], k=4)) for _ in range(mutate.randrange(3))]
        changed = replace(envelope, **mutate.choice([{"boxes": boxes}, {"contents": mutate.bytes(envelope.contents)}]))
        path.write_bytes(attach(encode_png(visible), visible.pixels, changed, KEY))
        photo = attempt(lambda path: lbpcore.reappear(path, KEY), path)
        assert photo is None or photo.shape[:2] == PHOTO.shape[:2]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
def test_a_photo_of_any_format_with_any_bytes(name, mutators, tmp_path, monkeypatch):
    monkeypatch.setattr("lbpcore.images.formats.stored.MAX_PIXELS", 10**6)
    whole, path = WRITERS[name].write(np.tile(PHOTO, (2, 2, 1))), tmp_path / "photo"
    for mutate in mutators:
        path.write_bytes(mutate.bytes(whole))
        if picture := attempt(read_picture, path):
            assert picture.pixels.size > 0
            assert picture.pixels.shape[2] in (1, 2, 3, 4)


def test_any_list_of_pairs_or_people(mutators, tmp_path):
    path = tmp_path / "list.txt"
    for mutate in mutators:
        path.write_bytes(mutate.bytes(b"2\t1\nAnn\t1\t2\nAnn\t1\tBo\t1\nCy\t3\t12\nCy\t1\tBo\t2\n"))
        if pairs := attempt(lfw.read_pairs, path):
            assert pairs.indices.shape == (len(pairs.same), 2)
            assert pairs.indices.max() == len(pairs.images) - 1
        path.write_bytes(mutate.bytes(b"3\nAnn\t2\nBo\t1\nCy\t12\n"))
        if people := attempt(lfw.read_people, path):
            assert 0 < max(people.values()) < 10**9


def test_any_file_of_scores_or_features(mutators, tmp_path):
    path = tmp_path / "file"
    tables = b'a,b,same,score\nx,"y, z",1,0.5\nx,w,0,-1e-3\n', b"ann ann a.jpg 0.5\nann bo b.jpg nan\n", b"1.5\n2\n"
    for mutate in mutators:
        path.write_bytes(mutate.bytes(mutate.choice(tables)))
        if scores := attempt(read_scores, path):
            assert len(scores.values) > 0
            assert scores.genuine is None or len(scores.genuine) == len(scores.values)
        path.write_bytes(mutate.bytes((DATA / "features-format-1.npz").read_bytes()))
        if features := attempt(lbpcore.load_features, path):
            assert (features.histograms.shape, features.files) == ((1, 1, 4), ["a.png"])


@pytest.mark.parametrize("name", ["a.yml", "a.xml", "a.json", "a.yml.gz", "a.yml?base64", "a.xml?base64"])
def test_any_lbph_file(name, mutators, tmp_path):
    path, recognizer = tmp_path / name.removesuffix("?base64"), LBPHFaceRecognizer_create(1, 2, 1, 2)
    recognizer.train([FACE, FACE[::-1]], [4, -7])
    recognizer.setLabelInfo(4, "Ann")
    recognizer.write(tmp_path / name)
    whole = path.read_bytes()
    for mutate in mutators:
        path.write_bytes(mutate.bytes(whole))
        if attempt(lambda path: recognizer.read(path) or True, path) and not recognizer.empty():
            with suppress(ValueError):  # The radius can have grown past the face.
                assert recognizer.predict(FACE)[0] in [-1, *recognizer.getLabels().ravel()]


@pytest.mark.parametrize(
    ("read", "size"),
    [
        (lfw.read_pairs, 2**28),
        (lfw.read_people, 2**28),
        (read_scores, 2**32),
        (LBPHFaceRecognizer_create().read, 2**32),
        (lambda path: lbpcore.reappear(path, KEY), 2**32),
        (lambda path: lbpcore.deappear(path, KEY), 2**32),
    ],
)
def test_a_file_past_the_limit_is_refused_unread(read, size, tmp_path, monkeypatch):
    with (path := tmp_path / "large").open("wb") as file:
        file.truncate(size + 1)
    monkeypatch.setattr(Path, "read_bytes", None)
    with pytest.raises(ValueError, match=f"large is larger than the limit of {size:,} bytes"):
        read(path)
    path.unlink()


def test_metadata_past_the_limit_is_neither_read_nor_written(tmp_path):
    with (path := tmp_path / "large").open("wb") as file:
        file.write((10**8 + 8).to_bytes(8, "little"))
        file.truncate(10**8 + 16)
    with pytest.raises(ValueError, match=r"large.*limit of 100,000,000 bytes"):
        lbpcore.load(path)
    with pytest.raises(ValueError, match=r"other.*limit of 100,000,000 bytes"):
        write_model_file(tmp_path / "other", "Gallery", {"names": ["é" * 15_000_000]}, {})
    assert list(tmp_path.iterdir()) == [path]


SETTINGS = "radius: 1\nneighbors: 1\ngrid_x: 1\ngrid_y: 1\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: &a [1, 1]\nb: [*a, *a]\n", "alias"),
        (SETTINGS + "histograms:\n" + " - {rows: 1, cols: 2, data: 0}\n" * 2 + "labels:\n  data: [1, 0]\n", "no '0'"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "document type"),
        ("x:\n" + "  data: [\n" * 200_000, "LBPH"),
        ("#" * 2**26 + "\n", "limit of 67,108,864"),
    ],
    ids=["alias", "one list twice", "entities", "open lists", "much structure"],
)
def test_an_lbph_file_cannot_make_work_beyond_its_size(text, cause, tmp_path):
    (tmp_path / "model.yml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        LBPHFaceRecognizer_create().read(tmp_path / "model.yml")
