import random

from mlird.text.spelling import edit_distance, nearest


def by_the_table(left, right):
    table = {}
    for i in range(len(left) + 1):
        for j in range(len(right) + 1):
            ways = [i + j]
            if i and j:
                ways += [table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + (left[i - 1] != right[j - 1])]
            if i > 1 and j > 1 and left[i - 2 : i] == right[j - 2 : j][::-1]:
                ways.append(table[i - 2, j - 2] + 1)
            table[i, j] = min(ways)
    return table[len(left), len(right)]


def test_the_distance_is_that_of_the_full_table():
    rng = random.Random(1)
    for _ in range(3000):
        left, right = ("".join(rng.choices("abc", k=rng.randrange(8))) for _ in range(2))
        bound = rng.randrange(6)
        assert edit_distance(left, right, bound) == min(by_the_table(left, right), bound + 1), (left, right, bound)


def test_a_long_name_gets_no_more_than_six_edits():
    name = "main_dispatch_" * 10
    assert nearest(name, [name + "x" * 6]) == name + "x" * 6
    assert nearest(name, [name + "x" * 7]) is None
