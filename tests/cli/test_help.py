import re
import shlex

from mlird.cli.main import _parser


def test_each_command_is_listed_under_a_job_and_has_an_example_that_parses():
    parser = _parser()
    [commands] = [each.choices for each in parser._actions if each.dest == "command"]
    assert sorted(re.findall(r"(?m)^  ([a-z]+) ", parser.description)) == sorted(commands)
    for name, command in commands.items():
        example = re.search(r"example:\n  mlird ([^|>\n]*)", command.format_help())[1]
        assert parser.parse_args(shlex.split(example)).command == name
