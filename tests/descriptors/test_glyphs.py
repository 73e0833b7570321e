import pytest
from numpy.testing import assert_array_equal

from lbpcore import Pattern, lbp
from lbpcore.descriptors.glyphs import contradictions, reorder


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_reordering_gives_the_other_patterns_codes(radius, faces, rng):
    source, target = (Pattern.square(radius, rng.permutation(Pattern.square(radius).n_bits)) for _ in range(2))
    assert_array_equal(reorder(lbp(faces[0], source), source, target), lbp(faces[0], target))


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_only_a_real_glyph_has_no_contradiction(radius, faces):
    pattern = Pattern.square(radius)
    assert contradictions(lbp(faces[0], pattern), pattern) == 0
    assert contradictions(lbp(faces[0], pattern.rotated(1)), pattern) > 100
