"""A stand-in for a compiler of the dialect `acme`, whose syntax mlird can't know."""

from support.projects import program

# `acme.widen` doubles the width of its operand, and `acme.scope` has a hidden terminator.
_ACME_OPT = r"""
import re
open(sys.argv[0] + ".log", "a").write(" ".join(sys.argv[1:]) + "\n")
if "--show-dialects" in sys.argv:
    print("Available Dialects: acme,builtin")
    sys.exit()
text = sys.stdin.read()
if "acme.crash" in text:
    os.kill(os.getpid(), 9)
if "acme.wrong" in text:
    sys.exit("<stdin>:%d:1: error: no such op" % (text.count("\n", 0, text.index("acme.wrong")) + 1))
print('"builtin.module"() ({')
for number, line in enumerate(text.split("\n"), 1):
    place = lambda word: f'loc("<stdin>":{number}:{len(line[: line.index(word)].encode()) + 1})'
    if line.startswith("// -----"):
        print('}) : () -> ()\n"builtin.module"() ({')
    elif found := re.search(r"%(\w+) = acme.source", line):
        print(f'%v{found[1]} = "acme.source"() : () -> i8', place("acme"))
    elif found := re.search(r"%(\w+) = acme.widen %(\w+) : i(\d+)", line):
        new, old, width = found.groups()
        print(f'%v{new} = "acme.widen"(%v{old}) <{{signed}}> : (i{width}) -> i{2 * int(width)}', place("acme"))
    elif found := re.search(r"acme.scope %(\w+) as %(\w+)", line):
        print(f'"acme.scope"(%v{found[1]}) ({{\n^bb0(%v{found[2]}: i8 {place("%" + found[2])}):')
        scope = place("acme")
    elif line.strip() == "}":
        print(f'"acme.end"() : () -> () {scope}\n}}) : (i8) -> () {scope}')
print("}) : () -> ()")
"""

ACME = """\
%a = acme.source
%b = acme.widen %a : i8
acme.scope %a as %inner {
  %c = acme.widen %inner : i8
}
"""


def acme_opt(folder):
    return program(folder / "acme-opt", _ACME_OPT)


def runs_of(tool):
    """The arguments of each."""
    log = tool.with_name("acme-opt.log")
    return log.read_text().splitlines() if log.exists() else []
