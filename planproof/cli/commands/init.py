"""`planproof init`: the start of a policy, from the schemas of an agent's tools."""

from __future__ import annotations

import argparse
import os

from kripke.text.diagnostics import Diagnostic, InputError
from planproof.agents.skeleton import policy_skeleton
from planproof.cli.arguments import read_input, write_output
from planproof.cli.exits import PASSED
from planproof.inputs import located_in

EXAMPLES = """\
examples:
  planproof init --tools tools.json                 print a policy to fill in
  planproof init --tools tools.json -o policy.yaml
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    help = "OpenAI, Anthropic or MCP tool schemas: a list, or a request or response that holds one; - is standard input"
    parser.add_argument("--tools", required=True, metavar="FILE", help=help)
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="a new file (default: standard output)")


def run(args: argparse.Namespace) -> int:
    if os.path.isfile(args.output) and args.output not in ("-", "/dev/stdout"):
        raise InputError(Diagnostic("cannot write the file: it exists; choose another name", args.output))
    source = read_input(args.tools)
    with located_in(source):
        write_output(args.output, policy_skeleton(source), [args.tools])
    return PASSED
