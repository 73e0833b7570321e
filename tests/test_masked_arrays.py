import numpy as np
import pytest

import lbpcore
from lbpcore.compat.opencv import LBPHFaceRecognizer_create

PLAIN = np.random.default_rng(0).integers(0, 256, (20, 20), np.uint8)


@pytest.mark.parametrize(
    "call",
    [
        lbpcore.lbp,
        lbpcore.invert,
        lbpcore.KMeans(2).fit,
        lambda rows: lbpcore.KMeans(2).fit(PLAIN).predict(rows),
        lbpcore.KSVD(4, 2).fit,
        lambda rows: lbpcore.KSVD(20, 2).fit(PLAIN).inverse_transform(rows),
        lambda rows: lbpcore.omp(rows, PLAIN, 2),
        lambda rows: lbpcore.pairwise_distances(list(rows), PLAIN),
        lambda image: LBPHFaceRecognizer_create().train(image[None], [1]),
    ],
)
def test_a_function_without_a_mask_refuses_one_unless_it_hides_nothing(call):
    call(np.ma.masked_less(PLAIN, 0))
    with pytest.raises(TypeError, match="is a masked array"):
        call(np.ma.masked_less(PLAIN, 9))
