"""Scores for reconstructions and for verification."""

from lbpcore.metrics.fidelity import psnr, ssim
from lbpcore.metrics.pairs import AllPairs, all_pairs
from lbpcore.metrics.roc import Verification, verification

__all__ = ["AllPairs", "Verification", "all_pairs", "psnr", "ssim", "verification"]
