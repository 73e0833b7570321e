"""Scores for reconstructions and for verification."""

from lbpcore.metrics.fidelity import psnr, ssim
from lbpcore.metrics.roc import Verification, verification

__all__ = ["Verification", "psnr", "ssim", "verification"]
