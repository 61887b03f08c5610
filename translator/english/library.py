"""The domain library: domains for texts whose rules leave things unsaid, and the test of whether one applies."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import read_source
from translator.english.language import Language
from translator.english.text.sentences import Sentence, unreadable
from translator.task import Untranslatable

#: A sentence of a library domain may be wrapped over this many lines.
_MOST_LINES = 12
_MEANT_ENDINGS = frozenset({".toml", ".tml", ".tmol", ".tom", ".yaml", ".yml", ".json", ".ini"})


class LibraryDomain(NamedTuple):
    language: Language
    #: One for each sentence of the rules.
    digests: tuple[str, ...]


class Comparison(NamedTuple):
    """How a text's rules differ from those of a library domain. Their order does not count."""

    domain: LibraryDomain
    #: The text's sentences that the domain does not have.
    extra: list[Sentence]
    #: The text's sentence for each digest that it has.
    found: dict[str, Sentence]

    @property
    def share(self) -> float:
        return len(self.found) / len(self.domain.digests)

    @property
    def same(self) -> bool:
        return not self.extra and len(self.found) == len(self.domain.digests)

    def refusal(self) -> Untranslatable:
        name, digests = self.domain.language.domain.name, self.domain.digests
        if self.extra:
            return unreadable(self.extra[0], f"the rules are those of the library domain {name}, but for this line")
        missing = next(at for at, each in enumerate(digests) if each not in self.found)
        if missing:
            side, neighbour = "after", self.found[digests[missing - 1]]
        else:
            side, neighbour = "before", next(self.found[each] for each in digests if each in self.found)
        return unreadable(neighbour, f"the library domain {name} has a sentence {side} this one that the text lacks")


def digest(words: str) -> str:
    """Stands for a sentence, so that a domain can name rules whose text it may not copy."""
    from hashlib import sha256

    return sha256(words.encode(errors="replace")).hexdigest()[:32]


def compare(rules: Sequence[Sentence], domain: LibraryDomain) -> Comparison:
    wanted, extra, found = set(domain.digests), [], {}
    start = 0
    while start < len(rules):
        words = ""
        for end in range(start, min(start + _MOST_LINES, len(rules))):
            words = f"{words} {rules[end].words}".lstrip()
            if (key := digest(words)) in wanted or rules[end].stopped:
                break
        if key in wanted:
            found[key] = rules[end]
            start = end + 1
        else:
            extra.append(rules[start])
            start += 1
    return Comparison(domain, extra, found)


@cache
def bundled_domains() -> tuple[LibraryDomain, ...]:
    return domains_in([Path(__file__).with_name("domains")])


def domains_in(paths: Sequence[Path]) -> tuple[LibraryDomain, ...]:
    """The domains in these files and folders. No two may claim the same rules."""
    files = [sorted(path.glob("*.[tT][oO][mM][lL]")) if path.is_dir() else [path] for path in map(Path, paths)]
    claimed: dict[frozenset[str], tuple[Path, LibraryDomain]] = {}
    for file in chain.from_iterable(files):
        domain = _load(file, _stamp(file))
        earlier, _ = claimed.setdefault(frozenset(domain.digests), (file, domain))
        if earlier is not file and not earlier.samefile(file):
            raise InputError(Diagnostic(f"this domain has the same rules as {earlier}; remove one of them", str(file)))
    return tuple(domain for _, domain in claimed.values())


def skipped_files(paths: Sequence[Path]) -> Iterator[Path]:
    """The files that look meant as domains, but have another ending or lie in a folder further down."""
    for folder in filter(Path.is_dir, map(Path, paths)):
        for file in sorted([*folder.glob("*"), *folder.glob("*/*")]):
            is_read = file.parent == folder and file.suffix.lower() == ".toml"
            if not is_read and not _MEANT_ENDINGS.isdisjoint(map(str.lower, file.suffixes)):
                yield file


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return ()  # Reading the file will say what is wrong.
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=256)
def _load(file: Path, stamp: tuple[int, ...]) -> LibraryDomain:
    """`stamp` is there to make the cache miss once the file has changed."""
    from translator.english.domain_file import read_domain_file

    language, rules, digests = read_domain_file(read_source(file))
    return LibraryDomain(language, tuple(dict.fromkeys([*(digest(rule.words) for rule in rules), *digests])))
