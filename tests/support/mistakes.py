"""Makes a faulty source from a valid one."""


def with_mistake(source, old, new, words, blamed=None):
    """Replaces the first `old`, and expects an error with `words` on that line, or on the first that has `blamed`."""
    start = source.index(old)
    changed = source.replace(old, new, 1)
    end = (changed + "\n").index("\n", changed.index(blamed) if blamed else start)
    return f"{changed[:end]} // error: {words}{changed[end:]}"
