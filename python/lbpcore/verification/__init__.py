"""Deciding whether two photos show one person."""
