"""Verification as MCP tools. Whatever a client sends is text: it is never taken for a path, and may name no file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NamedTuple

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from bmc.options import Options
from kripke.deadline import TimeLimitReached, time_limit
from kripke.text.diagnostics import InputError
from kripke.text.source import Source, text_source
from planproof.checking.run import check
from planproof.inputs import PathName
from planproof.plans.result import VerifyResult
from planproof.plans.verdict import or_unknown
from planproof.plans.verification import LoadedDomain, load_domain, verify_input
from planproof.reports.text.errors import error_text
from planproof.version import __version__
from translator.taskfile.reader import no_other_files

_INSTRUCTIONS = """\
Before you carry out a plan, pass it to verify_plan, and mend it by the feedback until it is valid.
The verdict "unknown" is not an approval. check_model checks the specs of an SMV model."""
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)

_Plan = Annotated[
    str,
    Field(
        description="With a domain: the steps, one on each line such as `deploy(api)`, or tool calls as JSON. "
        "Without one: a whole task, in English or as a YAML task file."
    ),
]
_DomainName = Annotated[str, Field(description="The name of one of this server's domains.")]
_DomainText = Annotated[str, Field(description="A domain of your own, in PDDL or YAML, in place of `domain`.")]
_ProblemText = Annotated[str, Field(description="The objects, initial facts and goal, in PDDL or YAML.")]
_AllFailures = Annotated[bool, Field(description="Go on past the first failure.")]
_ModelText = Annotated[str, Field(description="The text of an SMV model, with its specs.")]


class Served(NamedTuple):
    """A domain that was named when the server started."""

    source: Source
    loaded: LoadedDomain


def make_server(domains: Mapping[str, Served], library: Sequence[PathName], timeout: float) -> MCPServer[Any]:
    """`timeout` is in seconds, for each request."""
    listed = f"The domains here are: {', '.join(domains)}." if domains else "This server has no domains of its own."
    server: MCPServer[Any] = MCPServer(
        "planproof", instructions=f"{_INSTRUCTIONS}\n{listed}", version=__version__, log_level="WARNING"
    )

    def served(name: str) -> Served:
        if name not in domains:
            raise ToolError(f"There is no domain {name!r}. {listed}")
        return domains[name]

    @server.tool(
        description=f"Verify that each step of a plan can be done, its rules are kept and its goal is met. {listed}",
        annotations=_READ_ONLY,
    )
    def verify_plan(
        plan: _Plan,
        domain: _DomainName = "",
        domain_text: _DomainText = "",
        problem: _ProblemText = "",
        all_failures: _AllFailures = False,
    ) -> CallToolResult:
        if domain and domain_text:
            raise ToolError("Give either `domain` or `domain_text`, and not both.")
        if problem and not (domain or domain_text):
            raise ToolError("`problem` needs `domain` or `domain_text`.")
        options = Options(timeout=timeout)

        def job() -> VerifyResult:
            loaded = served(domain).loaded if domain else None
            if domain_text:
                loaded = load_domain(text_source(domain_text, "<domain_text>"))
            if loaded and problem:
                loaded = loaded.with_problem(text_source(problem, "<problem>"))
            given = text_source(plan, "<plan>")
            return verify_input(given, options, library=library, loaded=loaded, all_failures=all_failures)

        with _untrusted():
            result = or_unknown(options, job)
        data = {name: value for name, value in result.to_json().items() if name != "bounds"}
        return _answer(result.feedback(), data)

    @server.tool(annotations=_READ_ONLY)
    def check_model(model: _ModelText) -> CallToolResult:
        """Check each spec of an SMV model. A false spec comes with a counterexample."""
        with _untrusted(), time_limit(timeout):
            result = check(text=model, timeout=timeout)
        data = result.to_json()
        for spec in data["specs"]:
            del spec["bounds"]
        return _answer(str(result), data)

    if domains:

        @server.tool(description=f"Show a domain's actions and rules, to plan by. {listed}", annotations=_READ_ONLY)
        def show_domain(domain: _DomainName) -> str:
            return served(domain).source.text

    return server


@contextmanager
def _untrusted() -> Iterator[None]:
    try:
        with no_other_files():
            yield
    except InputError as error:
        raise ToolError(error_text(error.diagnostic)) from None
    except TimeLimitReached as error:
        raise ToolError(str(error)) from None


def _answer(text: str, data: dict[str, Any]) -> CallToolResult:
    """Some clients show a model only the data, so the words are in it too."""
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=data | {"feedback": text})
