import os
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from lbpcore.compat import opencv, storage_reading
from lbpcore.compat.opencv import LBPHFaceRecognizer_create
from reference.images import KINDS, varied_image

pytestmark = pytest.mark.kernels

NAMES = {
    77: '\U00020bb7\u2028 <data> &amp; marker0 "data": [',
    3: 'O\'Neil "é" \\ 顔\n\t',
    4: "123",
    5: "Bob",
    6: "",
    -7: "a: [b]\n  data: 0",
    8: "x" + " x" * 300,
}


def both(*settings, **named):
    return LBPHFaceRecognizer_create(*settings, **named), cv2.face.LBPHFaceRecognizer_create(*settings, **named)


def assert_same(ours, theirs, queries):
    for getter in ("getRadius", "getNeighbors", "getGridX", "getGridY", "getThreshold", "empty", "getDefaultName"):
        assert getattr(ours, getter)() == getattr(theirs, getter)()
    assert_array_equal(ours.getHistograms(), theirs.getHistograms(), strict=True)
    assert_array_equal(ours.getLabels(), theirs.getLabels(), strict=True)
    for query in queries:
        (label, distance), (their_label, their_distance) = ours.predict(query), theirs.predict(query)
        assert distance == pytest.approx(their_distance, rel=3e-7)  # Its scalar loop subtracts in float32.
        assert label == their_label == ours.predict_label(query)


@given(
    kinds=st.lists(st.sampled_from(KINDS), min_size=1, max_size=4),
    shape=st.tuples(st.integers(20, 50), st.integers(20, 150)),
    dtype=st.sampled_from([np.uint8, np.int8, np.uint16, np.int16, np.int32, np.float32, np.float64]),
    radius=st.integers(1, 4),
    neighbors=st.integers(1, 12),
    grid=st.tuples(st.integers(1, 8), st.integers(1, 8)),
    seed=st.integers(0, 999),
)
def test_it_gives_opencvs_histograms_labels_and_distances(kinds, shape, dtype, radius, neighbors, grid, seed):
    images = [varied_image(kind, (shape[0] + i // 2, shape[1]), dtype, seed + i) for i, kind in enumerate(kinds)]
    recognizers = both(radius, neighbors, *grid)
    for recognizer in recognizers:
        recognizer.train(images, np.arange(len(images)) * 5 - 2)
    assert_same(*recognizers, [images[-1], varied_image("photo", shape, dtype, 1000)])


def test_every_flat_level_is_miscoded_as_in_opencv():
    recognizers = both(grid_x=1, grid_y=1)
    for recognizer in recognizers:
        recognizer.train([np.full((5, 5), level, np.uint8) for level in range(256)], np.arange(256))
    assert_same(*recognizers, [np.full((5, 5), 77, np.uint8)])


def test_updates_thresholds_and_setters_work_as_in_opencv(faces):
    recognizers = both()
    assert_same(*recognizers, [])
    for recognizer in recognizers:
        for name, value in [("Radius", 2), ("Neighbors", 6), ("GridX", 3), ("GridY", 2)]:
            getattr(recognizer, f"set{name}")(value)
        for first in (0, 10, 20):
            recognizer.update(list(faces[first : first + 10]), np.arange(first, first + 10))
    assert_same(*recognizers, faces[25:45])
    typical = np.median([recognizers[1].predict(face)[1] for face in faces[25:45]])
    for recognizer in recognizers:
        recognizer.setThreshold(typical)
    assert_same(*recognizers, faces[25:45])
    assert (-1, sys.float_info.max) in map(recognizers[0].predict, faces[25:45])
    for recognizer in recognizers:
        recognizer.train(faces[50:53], np.array([[1], [1], [2]]))
    assert_same(*recognizers, faces[50:55])


FORMATS = [".yml", ".xml", ".json", ".yml.gz", ".xml.gz", ".yml?base64", ".xml?base64", ".json?base64"]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("count", [0, 1, 5])
@pytest.mark.parametrize("threshold", [sys.float_info.max, 55.5, np.inf])
def test_each_reads_what_the_other_writes(suffix, count, threshold, faces, tmp_path):
    ours, theirs = both(2, 7, 4, 3, threshold)
    for recognizer, name in ((ours, f"ours{suffix}"), (theirs, f"theirs{suffix}")):
        if count:
            recognizer.train(list(faces[:count]), np.arange(count) * 10**8 - 1)
        for label, text in NAMES.items():
            recognizer.setLabelInfo(label, text)
        recognizer.write(str(tmp_path / name))
    for name in ("ours", "theirs"):
        readers = both()
        for reader in readers:
            reader.read(str(tmp_path / name) + suffix.removesuffix("?base64"))
            assert {label: reader.getLabelInfo(label) for label in NAMES} == NAMES
            assert list(reader.getLabelsByString("b")) == [-7, 5]
        assert_same(readers[0], theirs, faces[: 2 * count])
        assert_same(ours, readers[1], faces[: 2 * count])


@pytest.fixture
def saved(faces, tmp_path):
    theirs = cv2.face.LBPHFaceRecognizer_create(1, 4, 2, 1)
    theirs.train(list(faces[:2]), np.array([3, 4]))
    theirs.write(str(tmp_path / "model.yml"))
    return theirs, tmp_path / "model.yml"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("%YAML 1.2", "%YAML:1.0"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("opencv_lbphfaces:\n", "").replace("\n   ", "\n"),
    ],
)
def test_older_and_resaved_files_read_the_same(change, saved, faces):
    theirs, path = saved
    path.write_bytes(change(path.read_text()).encode())
    ours = LBPHFaceRecognizer_create()
    ours.read(path)
    assert_same(ours, theirs, faces[:3])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "",
        lambda text: "[" * 10**5,
        lambda text: text.replace("neighbors: 4", "neighbors: 5"),
        lambda text: text.replace("neighbors: 4", "neighbors: 99"),
        lambda text: text.replace("[ 3, 4 ]", "[ 3 ]"),
        lambda text: text.replace("[ 3, 4 ]", "[ 3, 4.5 ]"),
        lambda text: text.replace("data: [ 0.", "data: [ -0.", 1),
        lambda text: text.replace("data: [ 0.", "data: [ x.", 1),
        lambda text: text.replace("opencv_lbphfaces", "opencv_eigenfaces"),
    ],
)
def test_a_damaged_file_is_named_and_the_model_stays(change, saved, faces):
    theirs, path = saved
    ours = LBPHFaceRecognizer_create()
    ours.read(path)
    path.write_text(change(path.read_text()))
    with pytest.raises(ValueError, match=r"model\.yml is damaged"):
        ours.read(path)
    assert_same(ours, theirs, faces[:1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r, faces: r.train([], []), "no image"),
        (lambda r, faces: r.train(faces[:2], [1]), "2 images but 1 labels"),
        (lambda r, faces: r.update(faces[:2], [1, 2**40]), "32 bits"),
        (lambda r, faces: r.update(faces[:1], ["Bob"]), "labels"),
        (lambda r, faces: r.update([faces[0], np.zeros((32, 32, 3))], [1, 2]), "grey"),
        (lambda r, faces: r.update([faces[0], faces[0, :9]], [1, 2]), "9x32 pixels is too small"),
        (lambda r, faces: r.predict(None), "NoneType"),
        (lambda r, faces: r.setNeighbors(17), "neighbors=17"),
        (lambda r, faces: r.predict_collect(faces[0], cv2.face.StandardCollector_create()), "StandardCollector_create"),
        (lambda r, faces: LBPHFaceRecognizer_create().predict(faces[0]), "no faces yet"),
    ],
)
def test_bad_input_names_its_fault_and_the_model_stays(call, message, faces):
    ours, theirs = both()
    for recognizer in (ours, theirs):
        recognizer.train(list(faces[:3]), np.arange(3))
    with pytest.raises((ValueError, TypeError), match=message):
        call(ours, faces)
    assert_same(ours, theirs, faces[:1])


def test_a_grid_changed_after_training_is_an_error(faces):
    ours = LBPHFaceRecognizer_create()
    ours.train(faces[:2], [0, 1])
    ours.setGridX(4)
    with pytest.raises(ValueError, match="train again"):
        ours.predict(faces[0])


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_a_model_is_readable_by_its_owner_alone(tmp_path):
    recognizer = LBPHFaceRecognizer_create()
    recognizer.train([np.eye(20, dtype=np.uint8)], [1])
    recognizer.write(tmp_path / "model.yml")
    assert (tmp_path / "model.yml").stat().st_mode & 0o777 == 0o600


def test_a_collector_gets_what_opencvs_gets(faces):
    results = []
    for recognizer, module in zip(both(), (opencv, cv2.face), strict=True):
        recognizer.train(list(faces[:9]), np.arange(9) % 4)
        recognizer.clear()
        for limit in (0, 150, 1e9):
            recognizer.predict_collect(faces[20], collector := module.StandardCollector_create(limit))
            nearest = collector.getMinLabel(), collector.getMinDist()
            results.append(np.array([*collector.getResults(), *collector.getResults(True), nearest]))
    for ours, theirs in zip(results[:3], results[3:], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-6)
    assert set(dir(both()[1])) <= set(dir(both()[0]))


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_model_larger_than_a_block_is_read_whole_and_one_that_is_cut_is_refused(suffix, faces, tmp_path, monkeypatch):
    monkeypatch.setattr(storage_reading, "_BLOCK_BYTES", 100)
    ours, theirs = both(1, 5, 2, 2)
    theirs.train(list(faces[:30]), np.arange(30))
    theirs.write(f"{tmp_path}/a{suffix}")
    ours.read(path := tmp_path / f"a{suffix.removesuffix('?base64')}")
    assert_same(ours, theirs, faces[:3])
    whole = path.read_bytes()
    for size in range(0, len(whole) - 200, 97):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match="is damaged"):
            ours.read(path)
