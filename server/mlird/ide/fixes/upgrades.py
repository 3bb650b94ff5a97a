"""The fixes of older forms that no substitution in `old_forms.toml` can make, since they define values."""

from __future__ import annotations

from mlird.ide.fixes import tosa
from mlird.ide.fixes.rewrite import NewValues, Rewrite
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.syntax.old_forms import reshaped_form
from mlird.text.buffer import Buffer
from mlird.text.edits import TextEdit
from mlird.text.regex import regex

_ELEMENT_ACCESS = regex(
    r"vector\.(?P<verb>extract|insert)element (?P<values>[^\[\n]+)\[(?:(?P<index>%[\w$.#-]+) ?: ?(?P<type>\w+))?\]"
    r"\s*: (?P<vector>vector<(?:\[?\d+\]?x)?(?P<element>[a-z]\w*)>)"
)


def upgrade(buffer: Buffer, op: Op, values: NewValues) -> list[TextEdit]:
    """Empty unless the op has an older form, and today's is certain."""
    is_reshaped = bool(op.form.verdict and reshaped_form(op.form))
    if not is_reshaped and op.name not in ("vector.extractelement", "vector.insertelement"):
        return []
    try:
        tosa.UPGRADES.get(op.name, _element_access)(rewrite := Rewrite(buffer, op, values))
        return rewrite.edits()
    except Unknown:
        return []


def _element_access(op: Rewrite) -> None:
    old = _ELEMENT_ACCESS.search(op.text)
    if old is None:
        raise Unknown
    index = old["index"] or ""
    if index and old["type"] != "index":
        index = op.define("position", f"arith.index_castui {index} : {old['type']} to index")
    types = f"{old['element']} {'from' if old['verb'] == 'extract' else 'into'} {old['vector']}"
    op.replace(*old.span(), f"vector.{old['verb']} {old['values']}[{index}] : {types}")
