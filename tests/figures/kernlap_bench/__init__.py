"""Measures the figures that the manual gives, each beside a peer or a simple rule."""
