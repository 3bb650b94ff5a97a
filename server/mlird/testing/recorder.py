"""Stands in for FileCheck, and keeps what it is given. It is run as a script, so it imports nothing of mlird's.

Its arguments are a file, to which it adds a line of JSON, and then FileCheck's command.
"""

import json
import os
import sys
from itertools import pairwise

_LONGEST_INPUT = 32 << 20


def main(records: str, program: str, *arguments: str) -> None:
    words = [word for each in arguments for word in each.split("=", 1)]
    name = next((value for option, value in pairwise(words) if option in ("-input-file", "--input-file")), "-")
    with open(0 if name == "-" else name, encoding="utf-8", errors="surrogateescape") as given:
        text = given.read(_LONGEST_INPUT)
    if len(text) == _LONGEST_INPUT:
        sys.exit(f"FileCheck's input is longer than the {_LONGEST_INPUT >> 20} MB that mlird reads")
    call = {"program": program, "arguments": arguments, "options": os.environ.get("FILECHECK_OPTS", ""), "text": text}
    with open(records, "a") as calls:
        print(json.dumps(call), file=calls)


if __name__ == "__main__":
    main(*sys.argv[1:])
