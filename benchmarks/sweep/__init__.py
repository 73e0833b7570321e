"""Every public call on synthetic inputs of odd shapes and types, beside the fastest peer for each."""
