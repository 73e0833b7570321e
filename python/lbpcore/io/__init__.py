"""Data sets: LFW, folders of people, and packed faces."""
