"""The flags of the LLM translators, shared by `verify`, `translate` and `eval`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import asdict, fields

from kripke.text.diagnostics import InputError
from planproof.cli.arguments import read_input
from planproof.plans.verification import TRANSLATORS
from translator.llm.options import LENGTH_FIELDS, LlmOptions


def add_translator_flag(parser: argparse._ActionsContainer, names: Sequence[str] = TRANSLATORS) -> None:
    help = f"offline (default; nothing leaves the machine), {', '.join(names[1:-1])} or {names[-1]}"
    parser.add_argument("--translator", choices=names, default="offline", metavar="NAME", help=help)


def add_llm_flags(parser: argparse.ArgumentParser) -> None:
    """Each flag sets the field of LlmOptions that has its name."""
    parser.set_defaults(**asdict(LlmOptions()))
    flag = parser.add_argument_group("LLM service", "The key is read from OPENAI_API_KEY.").add_argument
    flag("--model", metavar="NAME", help="the LLM (default: %(default)s)")
    flag("--base-url", metavar="URL", help="an OpenAI-compatible server (default: OPENAI_BASE_URL, else OpenAI)")
    flag("--reply", metavar="FILE", help="use a saved reply: no call, no key, no repair; - is standard input")
    flag("--temperature", type=float, metavar="T", help="default: 0 for gpt-4o, else the server's")
    flag("--reasoning-effort", metavar="LEVEL", help="default: low for gpt-5, else the server's")
    flag("--max-tokens", type=int, metavar="N", help="cap each reply, hidden reasoning included")
    flag("--length-field", choices=LENGTH_FIELDS, help="the request field for that cap")
    flag("--request-timeout", type=float, metavar="SECONDS", help="for each attempt (default: %(default)g)")
    flag("--retries", type=int, metavar="N", help="after a failed attempt (default: 2)")
    flag("--no-cache", dest="cache", action="store_false", help="neither read nor write the reply cache")
    flag("--cache-dir", metavar="DIR", help="default: PLANPROOF_CACHE_DIR, else the user's cache folder")

    flag = parser.add_argument_group("LLM repair and audit").add_argument
    flag("--repairs", type=int, metavar="N", help="send faults back N times (default: 2)")
    flag("--samples", type=int, metavar="N", help="translate N times; all must agree")
    flag("--no-compare", dest="compare", action="store_false", help="audit without the offline reader's answer")
    flag("--no-audit", dest="audit", action="store_false", help="take the translation on trust")
    flag("--paper", action="store_true", help="the paper's procedure: a bare F goal, no repair, no audit")


def llm_options(args: argparse.Namespace) -> LlmOptions:
    settings = {each.name: getattr(args, each.name) for each in fields(LlmOptions)}
    if args.reply == "-":
        settings["reply"] = read_input("-")
    return LlmOptions(**settings)


def check_llm_flags(args: argparse.Namespace) -> None:
    """Refuse flags that would silently do nothing."""
    if args.translator == "offline" and (args.reply or args.paper or args.samples != 1):
        raise InputError.at(None, "--reply, --paper and --samples need an LLM; name one with --translator")
