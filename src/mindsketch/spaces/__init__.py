"""Stimulus spaces, which turn vectors into images."""
