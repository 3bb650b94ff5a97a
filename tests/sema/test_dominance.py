import random

import pytest

from support.mlir import analyse


def reachable(edges, without=None):
    seen, pending = set(), [0]
    while pending:
        if (block := pending.pop()) not in seen and block != without:
            seen.add(block)
            pending += edges[block]
    return seen


@pytest.mark.parametrize("seed", range(20))
def test_a_use_is_refused_just_where_a_path_avoids_its_definition(seed):
    rng, count = random.Random(seed), 12
    edges = [[min(n + rng.randint(1, 2), count - 1), rng.randrange(1, count)] for n in range(count)]
    for used in range(count):
        blocks = (
            f"^b{n}:\n  %v{n} = acme.value : i1\n  cf.cond_br %v{used}, ^b{one}, ^b{other}\n"
            for n, (one, other) in enumerate(edges)
        )
        analysis = analyse(f"func.func @f() {{\n{''.join(blocks)}}}\n")
        faults = [each for each in analysis.diagnostics() if each.code == "dominance"]
        places = [place for each in faults for place in (each, *each.related[1:])]
        assert {analysis.buffer.line_of(place.start) // 3 - 1 for place in places} == reachable(edges, used)
