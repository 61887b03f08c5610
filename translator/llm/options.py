"""The settings of the LLM translators."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, read_source

LENGTH_FIELDS = ("max_completion_tokens", "max_tokens")


@dataclass(frozen=True, slots=True, kw_only=True)
class LlmOptions:
    """Which LLM to ask, and how far to trust it."""

    model: str = "gpt-5"
    #: None: OPENAI_BASE_URL, else OpenAI.
    base_url: str | None = None
    #: None: OPENAI_API_KEY.
    api_key: str | None = field(default=None, repr=False)
    #: A file with a saved reply, used in place of the service: no call, no key, no repair.
    reply: str | os.PathLike[str] | Source | None = None
    #: None for either: the paper's setting for gpt-4o and gpt-5, and the server's default for any other model.
    temperature: float | None = None
    reasoning_effort: str | None = None
    #: The cap on a reply's tokens, hidden reasoning included, and the request field that carries it.
    max_tokens: int | None = None
    length_field: str = "max_completion_tokens"
    #: Seconds for each attempt at a request, and how many attempts may follow the first.
    request_timeout: float = 300.0
    retries: int = 2
    #: How many times a faulty translation is sent back.
    repairs: int = 2
    #: How many translations must agree.
    samples: int = 1
    audit: bool = True
    #: Whether the audit compares the verdict with the offline reader's.
    compare: bool = True
    #: The paper's procedure: a bare `F goal`, no repair and no audit.
    paper: bool = False
    cache: bool = True
    #: None: PLANPROOF_CACHE_DIR, else the user's cache folder.
    cache_dir: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        for name, least in (("retries", 0), ("repairs", 0), ("samples", 1), ("max_tokens", 1)):
            value = getattr(self, name)
            if value is not None and value < least:
                raise InputError.at(None, f"{name.replace('_', ' ')} must be at least {least}, not {value}")
        if not 0 < self.request_timeout < float("inf"):
            raise InputError.at(None, f"the request timeout must be a positive number, not {self.request_timeout}")
        if self.temperature is not None and not 0 <= self.temperature < float("inf"):
            raise InputError.at(None, f"the temperature must be 0 or more, not {self.temperature}")
        if self.length_field not in LENGTH_FIELDS:
            raise InputError.at(None, f"the length field must be {' or '.join(LENGTH_FIELDS)}")
        if self.reply is not None and self.samples > 1:
            raise InputError.at(None, "a saved reply is one sample; drop --samples or --reply")

    @property
    def audits(self) -> bool:
        """Whether translations are audited."""
        return self.audit and not self.paper

    @property
    def checks_meaning(self) -> bool:
        """Whether a request may be made to compare a translation's meaning with the text."""
        return self.audits and self.reply is None

    @property
    def repairs_allowed(self) -> int:
        """How many times a faulty translation can be sent back."""
        return 0 if self.paper or self.reply is not None else self.repairs


def saved_reply(options: LlmOptions) -> str | None:
    if options.reply is None:
        return None
    return (options.reply if isinstance(options.reply, Source) else read_source(options.reply)).text
