"""A planning task as a Kripke structure and one safety property.

Start with `compiler`, which describes the encoding and fills a `draft` of the model. It calls on `control` (whose turn
it is), `grounding` (facts, conditions and effects), `derived` (derived facts), `data` (values) and `rules`.
`diagnosis` reads a counterexample back as the plan's first failure.
"""

from translator.compile.compiler import CompiledTask, compile_task

__all__ = ["CompiledTask", "compile_task"]
