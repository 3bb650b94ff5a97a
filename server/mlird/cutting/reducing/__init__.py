"""Shrinks an input for as long as a command fails on it in the same way."""
