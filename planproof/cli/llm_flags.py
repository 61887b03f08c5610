"""The flags of the LLM translators, shared by `verify`, `translate` and `eval`."""

from __future__ import annotations

import argparse

from kripke.text.diagnostics import InputError
from planproof.cli.arguments import read_input
from translator.llm.options import LENGTH_FIELDS, LlmOptions


def add_llm_flags(parser: argparse.ArgumentParser) -> None:
    """Add every flag of the LLM translators but `--translator`."""
    default = LlmOptions()
    flag = parser.add_argument_group("LLM service", "The key is read from OPENAI_API_KEY.").add_argument
    flag("--model", dest="llm_model", metavar="NAME", default=default.model, help="the LLM (default: %(default)s)")
    flag("--base-url", metavar="URL", help="an OpenAI-compatible server (default: OPENAI_BASE_URL, else OpenAI)")
    flag("--reply", metavar="FILE", help="use a saved reply: no call, no key, no repair; - is standard input")
    flag("--temperature", type=float, metavar="T", help="default: 0 for gpt-4o, else the server's")
    flag("--reasoning-effort", metavar="LEVEL", help="default: low for gpt-5, else the server's")
    flag("--max-tokens", type=int, metavar="N", help="cap each reply, hidden reasoning included")
    flag("--length-field", choices=LENGTH_FIELDS, default=default.length_field, help="the request field for that cap")
    flag(
        "--request-timeout",
        type=float,
        metavar="SECONDS",
        default=default.request_timeout,
        help="for each attempt (default: %(default)g)",
    )
    flag("--retries", type=int, metavar="N", default=default.retries, help="after a failed attempt (default: 2)")
    flag("--no-cache", action="store_true", help="neither read nor write the reply cache")
    flag("--cache-dir", metavar="DIR", help="default: PLANPROOF_CACHE_DIR, else the user's cache folder")

    flag = parser.add_argument_group("LLM repair and audit").add_argument
    flag("--repairs", type=int, metavar="N", default=default.repairs, help="send faults back N times (default: 2)")
    flag("--samples", type=int, metavar="N", default=default.samples, help="translate N times; all must agree")
    flag("--no-compare", action="store_true", help="audit without the offline reader's answer")
    flag("--no-audit", action="store_true", help="take the translation on trust")
    flag("--paper", action="store_true", help="the paper's procedure: a bare F goal, no repair, no audit")


def llm_options(args: argparse.Namespace) -> LlmOptions:
    return LlmOptions(
        model=args.llm_model,
        base_url=args.base_url,
        reply=read_input("-") if args.reply == "-" else args.reply,
        temperature=args.temperature,
        reasoning_effort=args.reasoning_effort,
        max_tokens=args.max_tokens,
        length_field=args.length_field,
        request_timeout=args.request_timeout,
        retries=args.retries,
        repairs=args.repairs,
        samples=args.samples,
        audit=not args.no_audit,
        compare=not args.no_compare,
        paper=args.paper,
        cache=not args.no_cache,
        cache_dir=args.cache_dir,
    )


def check_llm_flags(args: argparse.Namespace) -> None:
    """Refuse flags that would silently do nothing."""
    if args.translator == "offline" and (args.reply or args.paper or args.samples != 1):
        raise InputError.at(None, "--reply, --paper and --samples need an LLM; name one with --translator")
