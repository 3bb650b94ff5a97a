"""Stands in for FileCheck, and keeps what it is given. It is run as a script, so it imports nothing of mlird's.

Its arguments are a scratch folder and then FileCheck's. It adds a line of JSON to `calls.jsonl` in that folder.
"""

import json
import os
import sys
from itertools import pairwise


def main(scratch: str, arguments: list[str]) -> None:
    words = [word for each in arguments for word in each.split("=", 1)]
    name = next((value for option, value in pairwise(words) if option in ("-input-file", "--input-file")), "-")
    with open(0 if name == "-" else name, encoding="utf-8", errors="surrogateescape") as given:
        call = {"arguments": arguments, "text": given.read()}
    with open(os.path.join(scratch, "calls.jsonl"), "a") as calls:
        print(json.dumps(call), file=calls)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
