import pickle
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from numpy.testing import assert_array_equal
from PIL import Image

import lbpcore
from lbpcore import Gallery

DATA = Path(__file__).parents[1] / "data"
KEY = lbpcore.keygen()
ROWS = np.eye(384, dtype=np.float32)[:3]


@pytest.fixture
def path(tmp_path):
    gallery = Gallery()
    gallery.add_templates(["Ada Lovelace"], ROWS[:1])
    gallery.save(tmp_path / "gallery", key=KEY)
    return tmp_path / "gallery"


def test_a_sealed_file_follows_its_documented_layout(path):
    data = path.read_bytes()
    assert data.startswith(b"LBPSEAL\n\x01\x00")
    assert b"Lovelace" not in data
    secret = HKDF(SHA256(), 32, data[10:42], b"lbpcore 1 file cipher").derive(KEY)
    chunks = [data[at : at + 2**20 + 16] for at in range(65, len(data), 2**20 + 16)]
    nonces = [data[42:49] + place.to_bytes(4) + bytes([place == len(chunks) - 1]) for place in range(len(chunks))]
    assert len(chunks) > 1
    path.write_bytes(b"".join(AESGCM(secret).decrypt(*each, data[:65]) for each in zip(nonces, chunks, strict=True)))
    assert Gallery.load(path).names == ["Ada Lovelace"]


def test_without_the_right_key_nothing_opens_and_nothing_is_overwritten(path):
    before = path.read_bytes()
    for key, cause in ((None, "is sealed; give its key"), (lbpcore.keygen(), "the key is wrong")):
        for call in (Gallery.load, lbpcore.load, Gallery().save):
            with pytest.raises(ValueError, match=cause):
                call(path, key=key)
    assert path.read_bytes() == before


def test_a_gallery_that_was_sealed_is_never_written_plain(path):
    gallery, other = lbpcore.load(path, key=KEY), Gallery.load(path, key=KEY)
    gallery.add_templates(["Grace"], ROWS[1:2])
    other.remove("Ada Lovelace")
    other.save(path)
    for target in (path, path.with_name("backup")):
        lbpcore.save(gallery, target)
        assert target.read_bytes().startswith(b"LBPSEAL")
        assert Gallery.load(target, key=KEY).names == ["Grace"]
    pickled = pickle.dumps(gallery)
    assert KEY not in pickled
    with pytest.raises(ValueError, match="give `key`"):
        pickle.loads(pickled).save(path.with_name("copy"))


def test_no_cut_or_changed_byte_passes_unnoticed(tmp_path):
    lbpcore.save(lbpcore.KMeans(1).fit([[3.0]]), path := tmp_path / "model", key=KEY)
    whole = path.read_bytes()
    assert lbpcore.load(path, key=KEY).cluster_centers_ == 3
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 2]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match=str(path)):
                lbpcore.load(path, key=KEY)


def test_the_commands_seal_an_existing_gallery_and_then_use_it(cli, people, tmp_path):
    Image.fromarray(people[0, 0]).save(photo := tmp_path / "a.png")
    cli("keygen", key := tmp_path / "key")
    plain = "--gallery", tmp_path / "known"
    cli("enroll", photo, "--name", "Ada", *plain)
    assert cli("enroll", *plain, "--key", key).out == "Ada\n"
    for command in (("enroll", photo, "--name", "Bo"), ("identify", photo)):
        assert "is sealed" in cli(*command, *plain).errors[0]
    assert "Ada" in cli("identify", photo, *plain, "--key", key).out
    assert cli("enroll", "--remove", "Ada", *plain, "--key", key).status == 0
    assert (tmp_path / "known").read_bytes().startswith(b"LBPSEAL")


def test_sealed_features_equal_plain_ones(cli, faces, tmp_path):
    Image.fromarray(faces[0]).save(tmp_path / "secret name.png")
    cli("keygen", key := tmp_path / ".key")
    cli("features", tmp_path, "-o", tmp_path / "plain.npz", "--grid", "2x3")
    cli("features", tmp_path, "-o", tmp_path / "sealed.npz", "--grid", "2x3", "--key", key)
    assert "secret".encode("utf-32-le") not in (tmp_path / "sealed.npz").read_bytes()
    for features in (
        lbpcore.load_features(tmp_path / "plain.npz"),
        lbpcore.load_features(tmp_path / "sealed.npz", key=key),
    ):
        assert_array_equal(features.histograms, lbpcore.lbp_histograms(faces[:1], grid=(2, 3)))
        assert (features.files, features.recipe.grid) == (["secret name.png"], (2, 3))


def test_format_1_of_a_sealed_file_opens():
    assert lbpcore.load(DATA / "sealed-file-format-1", key=DATA / "format-1.key").predict([[9.0], [1]]).tolist() == [
        1,
        0,
    ]
    assert lbpcore.load_features(DATA / "features-format-1.npz").recipe.patterns == [lbpcore.Pattern.circular(2)]
