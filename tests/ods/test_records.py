"""Where a record is written, when the dump doesn't say: LLVM 17's has no `!locs`."""

import pytest

from mlird.ods.records import Record, Records

SOURCE = """\
// def Acme_AddOp is below
def Acme : Dialect { let description = [{ def Acme_AddOp }]; let summary = "def Acme_AddOp"; }
/* def Acme_AddOp
*/
def Acme_AddOp : Op<Acme, "add">;
defm Acme_Shift : Shifts<Acme>;
def : Op<Acme, "nameless">;
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "line"), [("Acme", 1), ("Acme_AddOp", 4), ("Acme_ShiftLeft", 5), ("anonymous_7", 1)])
def test_a_dump_without_locations_leads_to_the_def(tmp_path, newline, name, line):
    path = tmp_path / "Acme.td"
    path.write_text(SOURCE, newline=newline)
    op = {"opDialect": {"def": "Acme"}}
    dump = {"Acme": {}, "Acme_AddOp": op, "Acme_ShiftLeft": op, "anonymous_7": {**op, "!anonymous": True}}
    assert Record(Records(dump, [path]), name).location() == (path, line)
