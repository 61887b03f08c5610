"""Run the examples of a Markdown page.

A `console` block holds commands after `$ `, each followed by its output, in which `...` matches anything. The commands
are `planproof ...` (with `<`, `>` and `*`), `planproof-nusmv ...`, `cat FILE` and `echo $?`.
A `pycon` block is a doctest.
"""

import doctest
import re
import shlex
import textwrap
from pathlib import Path
from urllib.parse import urlsplit

from planproof.nusmv.main import main as nusmv_main
from tests.support.cli import run_cli

_FENCE = re.compile(r"^( *)```(console|pycon)[ \t]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def run_page(text, name):
    """Run the blocks in order, in the current folder, and describe each example that went wrong."""
    faults, names = [], {"__name__": "__main__"}
    for block in _FENCE.finditer(text):
        line, body = text.count("\n", 0, block.start(3)), textwrap.dedent(block[3])
        if block[2] == "console":
            faults += [f"{name}, block at line {line}:\n{fault}" for fault in _run_console(body)]
        else:
            test = doctest.DocTestParser().get_doctest(body, names, name, name, line)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            doctest.DocTestRunner(verbose=False, optionflags=flags).run(test, out=faults.append, clear_globs=False)
            names = test.globs
    return faults


def _run_console(body):
    before, *examples = re.split(r"^\$ ", body, flags=re.MULTILINE)
    if before.strip():
        yield "a console block starts with `$ `"
    code = None
    for example in examples:
        command, expected = re.split(r"(?<!\\)\n", example, maxsplit=1)
        code, printed = _run(shlex.split(command.replace("\\\n", ""), comments=True), code)
        if not _matches(expected, printed):
            yield f"$ {command}\n--- the page says\n{expected}--- but it printed\n{printed}"


def _run(words, last_code):
    match words:
        case ["echo", "$?"]:
            return 0, f"{last_code}\n"
        case ["cat", path]:
            return 0, Path(path).read_text(encoding="utf-8")
        case ["planproof", *arguments, ">", path]:
            outcome = _planproof(arguments)
            Path(path).write_text(outcome.out, encoding="utf-8")
            return outcome.code, outcome.err
        case ["planproof", *arguments] if "|" not in arguments:
            outcome = _planproof(arguments)
            return outcome.code, outcome.out + outcome.err
        case ["planproof-nusmv", *arguments]:
            outcome = run_cli(*arguments, main=nusmv_main)
            return outcome.code, outcome.out + outcome.err
    raise AssertionError(f"cannot run `{shlex.join(words)}`; put it in an `sh` block, which is not run")


def _planproof(arguments):
    for url in re.findall(r"https?://\S+", " ".join(arguments)):
        assert urlsplit(url).hostname in ("127.0.0.1", "localhost"), f"an example that is run may not reach {url}"
    stdin = b""
    if arguments[-2:-1] == ["<"]:
        arguments, stdin = arguments[:-2], Path(arguments[-1]).read_bytes()
    return run_cli(*arguments, stdin=stdin)


def _matches(expected, printed):
    """Spaces at the end of a line do not count, and `...` on a line of its own may stand for no lines at all."""
    expected, printed = (
        "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines()) for text in (expected, printed)
    )
    expected = re.sub(r"^ *\.\.\.\n", "...", expected, flags=re.MULTILINE)
    return doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS)
