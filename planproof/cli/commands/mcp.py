"""`planproof mcp`: serve verification to agents, over standard input and output."""

from __future__ import annotations

import argparse
from pathlib import PurePath

from kripke.text.diagnostics import InputError
from kripke.text.source import read_source
from planproof.cli.arguments import refuse, seconds
from planproof.cli.exits import PASSED
from planproof.plans.verification import load_domain

EXAMPLES = """\
examples:
  planproof mcp                                     tasks and models that the client sends as text
  planproof mcp --domain policy.yaml                also plans for the domain "policy"
  planproof mcp --domain tools.yaml --problem today.yaml

An MCP client starts this command. It reads the files named here once, and no file that a client names.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    help = "a domain to serve, known by its file's name less the extension; may be repeated"
    add("--domain", action="append", default=[], metavar="FILE", help=help)
    add("--problem", metavar="FILE", help="the one domain's problem, unless the client sends another")
    add("--library", action="append", default=[], metavar="DIR", help="a folder of library domains; may be repeated")
    add("--timeout", type=seconds, default=30.0, metavar="SECONDS", help="for each request (default 30)")


def run(args: argparse.Namespace) -> int:
    paths = {PurePath(path).stem: path for path in args.domain}
    refuse(
        {
            "two domains have the same name; rename one of the files": len(paths) < len(args.domain),
            "--problem needs exactly one --domain": args.problem and len(paths) != 1,
        }
    )
    try:
        from planproof.agents.mcp_server import Served, make_server
    except ImportError as error:
        message = f'the MCP server needs version 2 of the MCP SDK ({error}); install the extra "planproof[mcp]"'
        raise InputError.at(None, message) from None
    problem = read_source(args.problem) if args.problem else None
    sources = {name: read_source(path) for name, path in paths.items()}
    domains = {name: Served(source, load_domain(source, problem)) for name, source in sources.items()}
    make_server(domains, args.library, args.timeout).run("stdio")
    return PASSED
