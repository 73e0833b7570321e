import numpy as np
from scipy.spatial.distance import cdist


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def omp(signals, dictionary, n_nonzero=None, max_error=0.0, selection="correlation"):
    """Dense codes, by least squares on each support. The residual rule tries every atom."""
    dictionary = dictionary.astype(float)
    codes = np.zeros((len(signals), len(dictionary)))
    for signal, code in zip(signals.astype(float), codes, strict=True):
        support, residual = [], signal
        while len(support) < (n_nonzero or min(dictionary.shape)) and np.linalg.norm(residual) > max_error:
            atoms = dictionary
            if selection == "residual" and support:
                atoms = dictionary - dictionary @ np.linalg.pinv(dictionary[support]) @ dictionary[support]
            scores = np.abs(atoms @ residual) / np.maximum(np.linalg.norm(atoms, axis=1), 1e-6)
            scores[support] = -1
            support.append(int(scores.argmax()))
            code[support] = np.linalg.lstsq(dictionary[support].T, signal)[0]
            residual = signal - code @ dictionary
    return codes


def ksvd_iteration(samples, start, n_nonzero, update):
    """The new atoms and the RMSE, with the error matrix formed in full."""
    atoms = unit(start.astype(float))
    codes = omp(samples, atoms, n_nonzero)
    for k in range(len(atoms)):
        users = np.flatnonzero(codes[:, k])
        error = samples[users] - codes[users] @ atoms + np.outer(codes[users, k], atoms[k])
        atoms[k] = (
            np.linalg.svd(error, full_matrices=False)[2][0] if update == "exact" else unit(codes[users, k] @ error)
        )
        codes[users, k] = error @ atoms[k]
    return atoms, np.sqrt(np.mean((samples - codes @ atoms) ** 2))


def planted(seed, n_samples=1500, n_atoms=50, n_features=20, n_nonzero=3):
    """Samples that are exact sums of a few atoms, and those atoms."""
    rng = np.random.default_rng(seed)
    atoms = unit(rng.normal(size=(n_atoms, n_features)))
    codes = np.zeros((n_samples, n_atoms))
    for code in codes:
        code[rng.choice(n_atoms, n_nonzero, replace=False)] = rng.normal(size=n_nonzero)
    return codes @ atoms, atoms


def lloyd(samples, start, metric, iterations):
    """The centroids, or None if a cluster falls empty or a label is a matter of rounding."""

    def normalised(rows):
        rows = rows - rows.mean(axis=-1, keepdims=True) if metric == "correlation" else rows
        return unit(rows) if metric in ("cosine", "correlation") else rows

    samples, centroids = normalised(samples), normalised(start)
    centre = np.median if metric == "l1" else np.mean
    for _ in range(iterations):
        distances = cdist(samples, centroids, "cityblock" if metric == "l1" else "euclidean")
        labels = distances.argmin(axis=1)
        if len(set(labels)) < len(centroids) or (distances < distances.min(axis=1, keepdims=True) + 1e-11).sum() > len(
            samples
        ):
            return None
        centroids = normalised(np.array([centre(samples[labels == k], axis=0) for k in range(len(centroids))]))
    return centroids
