"""lbpcore beside its peers. Run `make benchmark`."""
