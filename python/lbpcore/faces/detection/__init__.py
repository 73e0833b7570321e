"""The face detectors, and the search over scales, tiles and rotations."""
