"""Servers that the tests set up on loopback."""
