"""Types from an installed wheel, with no setting, in real VS Code."""

from pathlib import Path

import pytest

from support.oracles import python_with

# The type of `%length` is not in its op's text, and `@weights` is in another section.
DUMP = """\
// -----// IR Dump After CSEPass (cse) //----- //
util.global private @weights : tensor<4xf32>

// -----// IR Dump After CanonicalizerPass (canonicalize) //----- //
util.func public @main(%buffer: !stream.resource<staging>, %size: index) -> index {
  %weights = util.global.load @weights : tensor<4xf32>
  %length = stream.resource.size %buffer : !stream.resource<staging>
  util.return %length : index
}
"""


@pytest.mark.skipif(not python_with("iree-base-compiler"), reason="needs IREE")
def test_an_exact_type_in_a_section_of_an_iree_dump(vscode, expect, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/.venv").symlink_to(Path(python_with("iree-base-compiler")).parents[1])
    editor = vscode("dump.mlir", DUMP)
    expect(editor.lines).to_contain_text("%length: index")
    hover = editor.hover("util.return", "%length")
    expect(hover).to_contain_text("%length : index")
    expect(hover).not_to_contain_text("guess")
