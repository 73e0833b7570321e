"""Seeded mutations. LBPCORE_FUZZ_ROUNDS sets how many each test tries."""

import copy
import os
import random
import re

import numpy as np
import pytest

ROUNDS = int(os.environ.get("LBPCORE_FUZZ_ROUNDS", "150"))
TOKENS = [
    *(b"", b"0", b"-1", b"1e300", b".nan", b"9" * 20, b"9" * 5000, b"\0", b"\xff\xff\xff\xff", b"\r", b"\n", b"\t"),
    *(b"[", b"]", b"{", b"}", b"[" * 1100, b'"', b"\\", b":", b"- ", b"&a ", b"*a", b"null", b"!!x ", "²٣".encode()),
]
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    3,
    2**31,
    10**30,
    0.5,
    1e300,
    float("nan"),
    "",
    "x",
    "l1",
    [],
    [1],
    [[]],
    ["x"],
    {},
    {"x": 1},
]
NAMES = ["__class__", "__dict__", "fit", "x", "x_", "pattern", "feature_names_in_", "n_threads", "description_"]


class Mutator(random.Random):
    def bytes(self, data):
        """A few changed bits, cuts, repeats and awkward words."""
        for _ in range(self.choice([1, 1, 2, 5])):
            start = self.randrange(len(data) + 1)
            end = min(len(data), start + self.choice([1, 1, 4, 30, len(data)]))
            if self.random() < 0.5 and (words := list(re.finditer(rb"[\w.]+", data))):
                start, end = self.choice(words).span()
            part = data[start:end]
            flipped = bytes(byte ^ 1 << self.randrange(8) for byte in part[:4]) + part[4:]
            token = self.choice(TOKENS)
            data = data[:start] + self.choice([flipped, 2 * part, token, token, token + part]) + data[end:]
        return data

    def value(self, value):
        """One entry, at any depth, dropped, added or replaced."""
        if isinstance(value, np.ndarray):
            return self.array(value)
        if not (isinstance(value, dict | list) and value) or self.random() < 0.05:
            return copy.deepcopy(self.choice(VALUES))
        changed, chance = copy.copy(value), self.random()
        key = self.choice(sorted(value) if isinstance(value, dict) else range(len(value)))
        if chance < 0.15:
            del changed[key]
        elif chance < 0.3 and isinstance(value, dict):
            changed[self.choice(NAMES)] = value[key]
        else:
            changed[key] = self.value(value[key])
        return changed

    def array(self, array):
        spoilt = array.copy()
        extremes = [np.nan, np.inf, -1e4, 0] if array.dtype.kind == "f" else [0, 99, 2**31 - 1]
        spoilt.reshape(-1)[self.randrange(array.size + 1) :][:1] = self.choice(extremes)
        with np.errstate(all="ignore"):
            retyped = array.astype(self.choice(["?", "u1", "i8", "f2", "f4", "f8"]))
        others = [array[:0], array[1:], array[..., 1:], array[None], array.T, array.ravel(), np.zeros_like(array)]
        return np.ascontiguousarray(self.choice([spoilt, spoilt, retyped, retyped, *others]))


@pytest.fixture
def mutators():
    """One for each round, so that a failure's seed repeats it alone."""
    return map(Mutator, range(ROUNDS))
