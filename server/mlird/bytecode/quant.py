"""How the quant dialect encodes its types."""

from __future__ import annotations

from typing import Final

from mlird.bytecode.elements import scalar_text, width_of
from mlird.bytecode.entries import Encodings, Entry, Reader


def _double(r: Reader) -> str:
    return scalar_text(r.signed(), "f64")


def _storage(r: Reader) -> str:
    is_signed, stored = r.number() & 1, r.type().text
    return f"{'i' if is_signed else 'u'}{width_of(stored)}" if "i" in stored[:2] else stored


def _limits(r: Reader) -> str:
    return f"<{r.signed()}:{r.signed()}>"


def _any(r: Reader) -> Entry:
    return Entry(f"!quant.any<{_storage(r)}{_limits(r)}>")


def _any_expressed(r: Reader) -> Entry:
    storage, expressed = _storage(r), r.type().text
    return Entry(f"!quant.any<{storage}{_limits(r)}:{expressed}>")


def _calibrated(r: Reader) -> Entry:
    return Entry(f"!quant.calibrated<{r.type().text}<{_double(r)}:{_double(r)}>>")


def _uniform(r: Reader) -> Entry:
    storage, expressed, scale, zero = _storage(r), r.type().text, _double(r), r.signed()
    return Entry(f"!quant.uniform<{storage}{_limits(r)}:{expressed}, {scale}:{zero}>")


def _per_axis(r: Reader) -> Entry:
    storage, expressed, axis, limits = _storage(r), r.type().text, r.number(), _limits(r)
    scales, zeros = r.listed(lambda: _double(r)), r.numbers()
    if len(scales) != len(zeros):
        raise r.fault("expected a zero point for each scale")
    pairs = ",".join(f"{scale}:{zero}" for scale, zero in zip(scales, zeros, strict=True))
    return Entry(f"!quant.uniform<{storage}{limits}:{expressed}:{axis}, {{{pairs}}}>")


QUANT: Final = Encodings({}, {1: _any, 2: _any_expressed, 3: _calibrated, 4: _uniform, 5: _per_axis})
