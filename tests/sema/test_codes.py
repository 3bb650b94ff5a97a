"""The table of codes, the source and the manual agree."""

import re
from pathlib import Path

from mlird.sema.codes import CODES

ROOT = Path(__file__).parents[2]
CODE_IN_USE = re.compile(r'\b(?:Problem|Finding|ToyFinding|_use_problem|_hint)\(\s*"([a-z-]+)"')


def test_every_code_in_use_is_listed():
    folders = [ROOT / "server/mlird" / name for name in ("syntax", "sema", "dialects")]
    sources = [path.read_text(encoding="utf-8") for folder in folders for path in folder.rglob("*.py")]
    used = {code for source in sources for code in CODE_IN_USE.findall(source)}
    assert len(used) > 20
    assert used <= CODES.keys()


def test_the_manual_lists_every_code():
    manual = (ROOT / "docs/diagnostics.md").read_text(encoding="utf-8")
    assert [code for code, meaning in CODES.items() if f"| `{code}` | {meaning} |" not in manual] == []
