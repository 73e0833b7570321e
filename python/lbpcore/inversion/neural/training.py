"""Trains either network with PyTorch."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from lbpcore._arguments import Array
from lbpcore._runtime import Progress, progress_callback, thread_count
from lbpcore.descriptors.codes import lbp
from lbpcore.descriptors.pattern import Pattern
from lbpcore.inversion.neural.boxes import random_boxes
from lbpcore.inversion.neural.crops import random_crops
from lbpcore.inversion.neural.muon import Muon
from lbpcore.inversion.neural.network import ARCHITECTURES
from lbpcore.inversion.neural.planes import signed_planes
from lbpcore.inversion.neural.runner import Source
from lbpcore.storage.checkpoint import Checkpoint

_Batches: TypeAlias = Iterator[tuple[NDArray[np.float32], NDArray[np.uint8], float]]
"""For each batch of a step, the network's input, the right result, and its weight in the loss."""


class _Recipe(NamedTuple):
    batches: Callable[[Sequence[Image.Image], np.random.Generator], _Batches]
    rate: float
    ssim_weight: float


def _coded_crops(
    kinds: Sequence[tuple[Sequence[int], int, float]],
    central_share: float,
    photos: Sequence[Image.Image],
    rng: np.random.Generator,
) -> _Batches:
    """Each kind of batch has the sizes to draw from, its pixels, and its weight. A few large crops give a noisy
    gradient, so they weigh less."""
    for sizes, pixels, weight in kinds:
        size = int(rng.choice(sizes))
        crops = random_crops(photos, max(1, round(pixels / size**2)), size, central_share, rng)
        yield signed_planes(lbp(crops, n_threads=1), Pattern.square()), crops, weight


def _counted_boxes(photos: Sequence[Image.Image], rng: np.random.Generator) -> _Batches:
    yield *random_boxes(photos, 32, rng), 1


_LARGE = (128, 128, 128, 128, 128, 128, 64, 64, 75, 96, 180)
_FRESH_CROPS = ((32,) * 6 + (24, 37, 48), 48 * 32**2, 1), (_LARGE, 2 * 128**2, 0.3)
_REFINING_CROPS = ((32,) * 21 + (24, 37, 48), 32 * 32**2, 1), (_LARGE, 2 * 128**2, 0.6)
# For a new network, and for refining one.
_RECIPES = {
    "codes": (
        _Recipe(partial(_coded_crops, _FRESH_CROPS, 0.6), 4e-3, 4),
        _Recipe(partial(_coded_crops, _REFINING_CROPS, 0.8), 8e-4, 6),
    ),
    "histograms": (_Recipe(_counted_boxes, 2e-3, 10), _Recipe(_counted_boxes, 1.4e-3, 8)),
}


def train(
    photos: Sequence[Image.Image],
    source: Source,
    start: nn.Module | None,
    steps: int,
    seed: int,
    n_threads: int | None,
    progress: Progress,
    checkpoint: Checkpoint,
) -> tuple[nn.Module, list[float]]:
    """The network, and each step's loss. `photos` are as `random_crops` takes them. A `start` is refined."""
    torch.set_num_threads(thread_count(n_threads))
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network, recipe = ARCHITECTURES[source]() if start is None else start, _RECIPES[source][start is not None]
    hidden = [weight for name, weight in network.named_parameters() if weight.ndim == 2 and "head" not in name]
    others = [weight for name, weight in network.named_parameters() if weight.ndim != 2 or "head" in name]
    optimisers = [
        Muon(hidden, recipe.rate),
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
        batches = recipe.batches(photos, rng)
        parts = [weight * _loss(network, given, wanted, recipe.ssim_weight) for given, wanted, weight in batches]
        loss = torch.stack(parts).sum()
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


def _arrays(network: nn.Module, optimisers: list[torch.optim.Optimizer]) -> dict[str, Array]:
    """The weights by name, and each optimiser's state for them as "name/optimiser/entry"."""
    arrays = {}
    for name, weight in network.named_parameters():
        arrays[name] = weight.detach().numpy()
        for place, optimiser in enumerate(optimisers):
            arrays |= {
                f"{name}/{place}/{entry}": value.numpy() for entry, value in optimiser.state.get(weight, {}).items()
            }
    return arrays


def _restore(network: nn.Module, optimisers: list[torch.optim.Optimizer], arrays: dict[str, Array]) -> None:
    for key, array in arrays.items():
        name, *rest = key.split("/")
        weight = network.get_parameter(name)
        if rest:
            optimisers[int(rest[0])].state[weight][rest[1]] = torch.tensor(array)
        else:
            weight.data.copy_(torch.tensor(array))


def _loss(network: nn.Module, given: NDArray[np.float32], crops: NDArray[np.uint8], ssim_weight: float) -> Tensor:
    """The logarithm of each crop's squared error, which is its PSNR but for scale and sign, less its SSIM."""
    truth = torch.from_numpy(crops)[:, None] / 255
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        guess: Tensor = network(torch.from_numpy(given).contiguous(memory_format=torch.channels_last))
    errors = (guess - truth).square().mean(dim=(1, 2, 3))
    return (errors + 3e-4).log().mean() - ssim_weight * _ssim(guess, truth)


def _ssim(first: Tensor, second: Tensor) -> Tensor:
    """The mean over every third 7x7 window. `metrics.ssim` has no gradient."""
    moments = functional.avg_pool2d(torch.cat([first, second, first * second, first**2 + second**2], dim=1), 7, 3)
    mean_first, mean_second, product, squares = moments.unbind(1)
    cross, own = mean_first * mean_second, mean_first**2 + mean_second**2
    return ((2 * cross + 1e-4) * (2 * (product - cross) + 9e-4) / ((own + 1e-4) * (squares - own + 9e-4))).mean()
