"""Trains the neural inverter with PyTorch."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional

from lbpcore._runtime import Progress, progress_callback, thread_count
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.crops import random_crops
from lbpcore.inversion.network import Inverter
from lbpcore.inversion.planes import signed_planes

# Each step takes a batch of small crops and one of large crops: the sizes to draw from, the pixels in the batch, and
# its weight in the loss. A few large crops give a noisy gradient, so they weigh less.
_BATCHES = (
    ((32, 32, 32, 32, 32, 32, 24, 37, 48), 48 * 32 * 32, 1.0),
    ((128, 128, 128, 128, 128, 128, 64, 64, 75, 96, 180), 2 * 128 * 128, 0.3),
)
_RATE = 4e-3
_SSIM_WEIGHT = 4.0
_DECAY = 0.1


def train(
    photos: Sequence[Image.Image], steps: int, seed: int, n_threads: int | None, progress: Progress
) -> tuple[Inverter, list[float]]:
    """The network, and each step's loss. `photos` are as `random_crops` takes them."""
    torch.set_num_threads(thread_count(n_threads))
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Inverter()
    hidden = [weight for name, weight in network.named_parameters() if weight.ndim == 2 and "head" not in name]
    others = [weight for name, weight in network.named_parameters() if weight.ndim != 2 or "head" in name]
    optimisers = [
        torch.optim.Muon(hidden, _RATE, weight_decay=_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, _RATE / 4, weight_decay=0),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 50, 1 - step / steps))
        for each in optimisers
    ]
    report = progress_callback(progress, "Training")
    losses = []
    for step in range(steps):
        network.zero_grad()
        loss = torch.zeros(())
        for sizes, pixels, weight in _BATCHES:
            size = int(rng.choice(sizes))
            loss = loss + weight * _loss(network, random_crops(photos, round(pixels / size**2), size, rng))
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        losses.append(loss.item())
        if report:
            report(step + 1, steps)
    return network.eval(), losses


def _loss(network: Inverter, crops: NDArray[np.uint8]) -> Tensor:
    """The logarithm of each crop's squared error, which is its PSNR but for scale and sign, less its SSIM."""
    planes = torch.from_numpy(signed_planes(lbp(crops, n_threads=1), Pattern.square()))
    truth = torch.from_numpy(crops)[:, None] / 255
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        guess: Tensor = network(planes.contiguous(memory_format=torch.channels_last))
    errors = (guess - truth).square().mean(dim=(1, 2, 3))
    return (errors + 3e-4).log().mean() - _SSIM_WEIGHT * _ssim(guess, truth)


def _ssim(first: Tensor, second: Tensor) -> Tensor:
    """The mean over every third 7x7 window. `metrics.ssim` has no gradient."""
    moments = functional.avg_pool2d(torch.cat([first, second, first * second, first**2 + second**2], dim=1), 7, 3)
    mean_first, mean_second, product, squares = moments.unbind(1)
    cross, own = mean_first * mean_second, mean_first**2 + mean_second**2
    return ((2 * cross + 1e-4) * (2 * (product - cross) + 9e-4) / ((own + 1e-4) * (squares - own + 9e-4))).mean()
