"""Trains the neural inverter with PyTorch."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional

from lbpcore._arguments import Array
from lbpcore._runtime import Progress, progress_callback, thread_count
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.neural.crops import random_crops
from lbpcore.inversion.neural.network import UNet
from lbpcore.inversion.neural.planes import signed_planes
from lbpcore.storage.checkpoint import Checkpoint


class _Recipe(NamedTuple):
    batches: tuple[tuple[tuple[int, ...], int, float], ...]
    """Each step takes a batch of small crops and one of large crops: the sizes to draw from, the pixels in the batch,
    and its weight in the loss. A few large crops give a noisy gradient, so they weigh less."""
    central_share: float
    rate: float
    ssim_weight: float


_LARGE = (128, 128, 128, 128, 128, 128, 64, 64, 75, 96, 180)
_FRESH = _Recipe((((32,) * 6 + (24, 37, 48), 48 * 32**2, 1), (_LARGE, 2 * 128**2, 0.3)), 0.6, 4e-3, 4)
# Small faces are the hardest, so refining dwells on them.
_REFINING = _Recipe((((32,) * 21 + (24, 37, 48), 64 * 32**2, 1), (_LARGE, 128**2, 0.08)), 0.85, 1.2e-3, 10)
_DECAY = 0.1


def train(
    photos: Sequence[Image.Image],
    start: UNet | None,
    steps: int,
    seed: int,
    n_threads: int | None,
    progress: Progress,
    checkpoint: Checkpoint,
) -> tuple[UNet, list[float]]:
    """The network, and each step's loss. `photos` are as `random_crops` takes them. A `start` is refined."""
    torch.set_num_threads(thread_count(n_threads))
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network, recipe = (UNet(), _FRESH) if start is None else (start, _REFINING)
    hidden = [weight for name, weight in network.named_parameters() if weight.ndim == 2 and "head" not in name]
    others = [weight for name, weight in network.named_parameters() if weight.ndim != 2 or "head" in name]
    optimisers = [
        torch.optim.Muon(hidden, recipe.rate, weight_decay=_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, recipe.rate / 4, weight_decay=0),
    ]
    rates = [each.defaults["lr"] for each in optimisers]
    report = progress_callback(progress, "Training")
    losses: list[float] = []
    first_weights = b"".join(weight.detach().numpy().tobytes() for weight in network.parameters())
    job = {"steps": steps, "seed": seed, "its start": zlib.crc32(first_weights)}
    if saved := checkpoint.open(job | {"its photos": [zlib.crc32(photo.tobytes()) for photo in photos]}):
        losses, rng.bit_generator.state = saved[0]["losses"], saved[0]["random"]
        _restore(network, optimisers, saved[1])
    for step in range(len(losses), steps):
        network.zero_grad()
        loss = torch.zeros(())
        for sizes, pixels, weight in recipe.batches:
            size = int(rng.choice(sizes))
            crops = random_crops(photos, max(1, round(pixels / size**2)), size, recipe.central_share, rng)
            loss = loss + weight * _loss(network, crops, recipe.ssim_weight)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 50, 1 - step / steps)
            optimiser.step()
        losses.append(loss.item())
        if checkpoint.due:
            checkpoint.write({"losses": losses, "random": rng.bit_generator.state}, _arrays(network, optimisers))
        if report:
            report(step + 1, steps)
    return network.eval(), losses


def _arrays(network: UNet, optimisers: list[torch.optim.Optimizer]) -> dict[str, Array]:
    """The weights by name, and each optimiser's state for them as "name/optimiser/entry"."""
    arrays = {}
    for name, weight in network.named_parameters():
        arrays[name] = weight.detach().numpy()
        for place, optimiser in enumerate(optimisers):
            arrays |= {
                f"{name}/{place}/{entry}": value.numpy() for entry, value in optimiser.state.get(weight, {}).items()
            }
    return arrays


def _restore(network: UNet, optimisers: list[torch.optim.Optimizer], arrays: dict[str, Array]) -> None:
    for key, array in arrays.items():
        name, *rest = key.split("/")
        weight = network.get_parameter(name)
        if rest:
            optimisers[int(rest[0])].state[weight][rest[1]] = torch.tensor(array)
        else:
            weight.data.copy_(torch.tensor(array))


def _loss(network: UNet, crops: NDArray[np.uint8], ssim_weight: float) -> Tensor:
    """The logarithm of each crop's squared error, which is its PSNR but for scale and sign, less its SSIM."""
    planes = torch.from_numpy(signed_planes(lbp(crops, n_threads=1), Pattern.square()))
    truth = torch.from_numpy(crops)[:, None] / 255
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        guess: Tensor = network(planes.contiguous(memory_format=torch.channels_last))
    errors = (guess - truth).square().mean(dim=(1, 2, 3))
    return (errors + 3e-4).log().mean() - ssim_weight * _ssim(guess, truth)


def _ssim(first: Tensor, second: Tensor) -> Tensor:
    """The mean over every third 7x7 window. `metrics.ssim` has no gradient."""
    moments = functional.avg_pool2d(torch.cat([first, second, first * second, first**2 + second**2], dim=1), 7, 3)
    mean_first, mean_second, product, squares = moments.unbind(1)
    cross, own = mean_first * mean_second, mean_first**2 + mean_second**2
    return ((2 * cross + 1e-4) * (2 * (product - cross) + 9e-4) / ((own + 1e-4) * (squares - own + 9e-4))).mean()
