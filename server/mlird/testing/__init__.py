"""Runs lit tests and writes their CHECK lines. `mlird.directives` only reads them."""
