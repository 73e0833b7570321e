"""The papers' experiments, and the demo."""
