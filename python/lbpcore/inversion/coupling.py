"""One dictionary for two descriptions of each face, which lie side by side in a row: its pixels, and what is known."""

from functools import partial

import numpy as np

from lbpcore._arguments import Array
from lbpcore.inversion.stacking import Standardiser
from lbpcore.learning.arguments import Seed
from lbpcore.learning.blocks import Blocks
from lbpcore.learning.ksvd import KSVD, Update
from lbpcore.learning.pursuit import decode, omp


def new_learner(n_atoms: int, n_nonzero: int, max_iter: int, update: Update, seed: Seed) -> KSVD:
    """Atoms that begin as whole faces and move plainly invert unseen ones best."""
    return KSVD(n_atoms, min(n_nonzero, n_atoms), max_iter, update, "samples", seed, momentum=False)


def atom_halves(
    learner: KSVD, blocks: Blocks, standardiser: Standardiser, n_threads: int | None
) -> tuple[Array, Array]:
    """The pixel half and the known half. An atom that no face uses is dropped, as it can be a random direction."""
    used = blocks.fold(partial(_count_uses, learner.components_, learner.n_nonzero, n_threads)) > 0
    pixel_atoms, known_atoms = np.hsplit(learner.components_[used], 2)
    return pixel_atoms / standardiser.pixel_scale, known_atoms.copy()


def translate(known: Array, known_atoms: Array, pixel_atoms: Array, n_nonzero: int, n_threads: int | None) -> Array:
    """The pixel halves, combined as the known halves combine to give each centred row."""
    return decode(omp(known, known_atoms, n_nonzero, n_threads=n_threads), pixel_atoms, n_threads)


def _count_uses(
    atoms: Array, n_nonzero: int | None, n_threads: int | None, total: Array | None, rows: Array, _first: int
) -> Array:
    uses = np.bincount(omp(rows, atoms, n_nonzero, n_threads=n_threads).indices, minlength=len(atoms))
    return uses if total is None else total + uses
