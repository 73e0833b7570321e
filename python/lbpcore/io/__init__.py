"""Data sets: LFW, folders of people, packed faces, and files of features or of scores."""
