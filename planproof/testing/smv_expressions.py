"""Random well-typed SMV expressions, written as text so that they test the reader as well."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kripke.values import BOOLEAN, INTEGER, BooleanDomain, Domain, RangeDomain, Sort, Value, Word, WordDomain
from planproof.testing.choices import Chooser

_Form = Callable[[], str]

MAX_WIDTH = 3
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_CONNECTIVES = ("&", "|", "->", "<->", "xor", "xnor")


class SmvChooser(Chooser):
    """Also holds the options for a whole model."""

    def __init__(self, up_to: Callable[[int], int], portable: bool = False, faults: bool = False) -> None:
        super().__init__(up_to)
        self.portable = portable
        self._faults_left = 1 if faults else 0

    def slips(self, one_in: int) -> bool:
        """Whether to make a mistake here. There is at most one, so that no other can hide it."""
        slip = self._faults_left > 0 and self.one_in(one_in)
        self._faults_left -= slip
        return slip


class Named(NamedTuple):
    """Something that a name gives: a variable, a define, a parameter, or an array of them."""

    name: str
    sort: Sort
    #: Holds every value that it can have, where that is known.
    domain: Domain | None = None
    #: The range of each index of an array.
    indexes: tuple[RangeDomain, ...] = ()
    reads_input: bool = False
    reads_next: bool = False


def literal(value: Value) -> str:
    return str(value).upper() if isinstance(value, bool) else str(value)


class Expressions:
    """Writes expressions over `terms`, and over the next values of `next_terms`."""

    def __init__(self, choose: SmvChooser, terms: Sequence[Named], next_terms: Sequence[Named] = ()) -> None:
        self._choose, self._terms, self._next_terms = choose, terms, next_terms

    def of_sort(self, sort: Sort, depth: int) -> str:
        """A value of the sort, or a set of them if it is a set sort."""
        if self._choose.slips(60):
            sort = self._choose.pick([BOOLEAN, INTEGER, INTEGER._replace(is_set=True), self._word_sort()])
        if sort.is_set:
            return self._set(lambda: self.of_sort(sort._replace(is_set=False), 0), sort)
        if depth <= 0 or not self._choose.up_to(2):
            return self._leaf(sort)
        forms = {"boolean": self._boolean_forms, "integer": self._integer_forms, "word": self._word_forms}[sort.kind]
        branch: list[_Form] = [lambda: self._conditional(lambda: self.of_sort(sort, depth - 1), depth - 1)]
        text = self._choose.pick([*forms(sort, depth - 1), *branch])()
        return text if self._choose.slips(15) else f"({text})"

    def condition(self, depth: int) -> str:
        return self.of_sort(BOOLEAN, depth)

    def within(self, domain: Domain, depth: int, sets: bool = False) -> str:
        """A value that always lies in the domain or, if `sets`, maybe a choice of them."""
        forms: list[_Form] = [lambda: self._plain_member(domain, depth), lambda: self._plain_member(domain, depth)]
        if depth > 0:
            forms.append(lambda: f"({self._conditional(lambda: self.within(domain, depth - 1, sets), depth - 1)})")
        if sets and domain.sort.kind != "word":
            forms.append(lambda: self._set(lambda: self.within(domain, 0), domain.sort, domain))
        return self._choose.pick(forms)()

    def _plain_member(self, domain: Domain, depth: int) -> str:
        if isinstance(domain, BooleanDomain | WordDomain):
            return self.of_sort(domain.sort, depth)
        if self._choose.slips(15):
            return self.of_sort(INTEGER, depth) if domain.sort == INTEGER else self._enumerated(domain.sort)
        forms: list[_Form] = [lambda: literal(self._choose.pick(domain.values))]
        fitting = self._readers(lambda term: _lies_within(term, domain))
        if fitting:
            forms += [lambda: self._choose.pick(fitting)()] * 2
        if isinstance(domain, RangeDomain) and depth > 0:
            forms += [lambda: self._forced_into(domain, self.of_sort(INTEGER, depth))] * 2
        return self._choose.pick(forms)()

    def _forced_into(self, domain: RangeDomain, number: str) -> str:
        size = len(domain.values)
        if self._choose.one_in(2):
            return f"({number} >= {domain.low} & {number} <= {domain.high} ? {number} : {domain.low})"
        return f"(({number} mod {size} + {size}) mod {size} + {domain.low})"

    def _set(self, member: _Form, sort: Sort, domain: Domain | None = None) -> str:
        forms: list[_Form] = [lambda: f"{{{member()}, {member()}}}", lambda: f"({member()} union {member()})"]
        forms.append(lambda: f"({{{member()}, {member()}}} union {member()})")
        span = RangeDomain(-1, 3) if domain is None else domain
        if sort.kind == "integer" and isinstance(span, RangeDomain):
            forms.append(lambda: "({}..{})".format(*sorted(self._choose.pick(span.values) for _ in range(2))))
        named = self._readers(lambda term: term.sort == sort._replace(is_set=True) and domain in (None, term.domain))
        return self._choose.pick([*forms, *named])()

    def _conditional(self, value: _Form, depth: int) -> str:
        if self._choose.one_in(3):
            return f"{self.condition(depth)} ? {value()} : {value()}"
        guards = [self.condition(depth) for _ in range(1 + self._choose.up_to(1))]
        if not self._choose.slips(5):
            guards.append(f"!{guards[0]}" if self._choose.one_in(5) else "TRUE")
        return f"case {' '.join(f'{guard} : {value()};' for guard in guards)} esac"

    def _leaf(self, sort: Sort) -> str:
        readers = self._readers(lambda term: term.sort == sort)
        if sort == BOOLEAN:
            testable = [term for term in self._terms if _is_listed(term) or term.sort.kind == "word"]
            readers += [self._test_of(term) for term in testable if term.sort != BOOLEAN]
        elif sort == INTEGER and not readers and self._terms:
            readers.append(self._call("toint", 0, BOOLEAN))
        if readers and self._choose.up_to(15 if sort == BOOLEAN else 2):
            return self._choose.pick(readers)()
        if sort.kind == "word":
            return literal(Word.wrapped(self._choose.up_to(2**sort.width - 1), sort.width, sort.signed)).join("()")
        return self._choose.pick(["TRUE", "FALSE"] if sort == BOOLEAN else ["1", "0", "2", "3", "-1", "-2", "5"])

    def _readers(self, is_wanted: Callable[[Named], bool]) -> list[_Form]:
        """For each such term, a way to read it."""

        def now(term: Named) -> _Form:
            return lambda: self._read(term)

        def later(term: Named) -> _Form:
            return lambda: f"next({Expressions(self._choose, self._next_terms)._read(term)})"

        return [*map(now, filter(is_wanted, self._terms)), *map(later, filter(is_wanted, self._next_terms))]

    def _read(self, term: Named) -> str:
        scalars = Expressions(self._choose, [each for each in self._terms if not each.indexes])
        return term.name + "".join(f"[{scalars.within(index, 1)}]" for index in term.indexes)

    def _test_of(self, term: Named) -> _Form:
        def test() -> str:
            assert term.domain is not None
            operator = self._choose.pick(_COMPARISONS if term.sort.kind == "word" else ["=", "!=", "in"])
            others = Expressions(self._choose, [each for each in self._terms if each != term], self._next_terms)
            return f"({self._read(term)} {operator} {others.within(term.domain, 0, sets=operator == 'in')})"

        return test

    def _enumerated(self, sort: Sort) -> str:
        """Any term of an enumeration, whether or not it fits."""
        readers = self._readers(lambda term: term.sort.kind in ("symbolic", "mixed") and not term.sort.is_set)
        return self._choose.pick(readers)() if readers else "0" if sort.kind == "mixed" else "nowhere"

    def _word_sort(self) -> Sort:
        declared = [term.sort for term in self._terms if term.sort.kind == "word"]
        if declared and not self._choose.one_in(4):
            return self._choose.pick(declared)
        return Sort("word", 1 + self._choose.up_to(MAX_WIDTH - 1), self._choose.one_in(2))

    def _infix(self, sort: Sort, operators: Sequence[str], depth: int) -> _Form:
        return lambda: f"{self.of_sort(sort, depth)} {self._choose.pick(operators)} {self.of_sort(sort, depth)}"

    def _call(self, name: str, depth: int, *arguments: Sort | int) -> _Form:
        def call() -> str:
            texts = [self.of_sort(each, depth) if isinstance(each, Sort) else str(each) for each in arguments]
            return f"{name}({', '.join(texts)})"

        return call

    def _has_words(self) -> bool:
        return any(term.sort.kind == "word" for term in self._terms)

    def _boolean_forms(self, sort: Sort, depth: int) -> list[_Form]:
        integers = INTEGER._replace(is_set=True)
        forms: list[_Form] = [
            lambda: f"!{self.condition(depth)}",
            self._infix(sort, ("&", "|"), depth),
            self._infix(sort, (*_CONNECTIVES, "=", "!="), depth),
            self._infix(INTEGER, _COMPARISONS, depth),
            self._infix(INTEGER, _COMPARISONS, depth + 1),
            lambda: f"{self.of_sort(self._choose.pick([INTEGER, integers]), depth)} in {self.of_sort(integers, 0)}",
            self._call("bool", depth, INTEGER),
        ]
        enumerated = self._readers(lambda term: term.sort.kind in ("symbolic", "mixed") and not term.sort.is_set)
        if enumerated:
            forms.append(lambda: f"{self._choose.pick(enumerated)()} = {self._choose.pick(enumerated)()}")
        if self._has_words():
            forms += [lambda: self._infix(self._word_sort(), _COMPARISONS, depth + 1)()] * 2
            forms.append(self._call("bool", depth, Sort("word", 1)))
        return forms

    def _arithmetic_forms(self, sort: Sort, depth: int) -> list[_Form]:
        forms: list[_Form] = [
            self._infix(sort, ("+", "-"), depth),
            self._infix(sort, ("+", "-", "*"), depth),
            lambda: f"- {self.of_sort(sort, depth)}",
            lambda: self._division(sort, depth),
        ]
        if sort == INTEGER and not self._choose.portable:
            forms += [self._call("abs", depth, sort), *(self._call(name, depth, sort, sort) for name in ("min", "max"))]
        return forms

    def _division(self, sort: Sort, depth: int) -> str:
        dividend, divisor = self.of_sort(sort, depth), self.of_sort(sort, depth)
        operator = self._choose.pick(["/", "mod"])
        zero, one = ("0", "1") if sort == INTEGER else (f"({Word.wrapped(n, *sort[1:3])})" for n in (0, 1))
        if self._choose.slips(2):
            return f"{dividend} {operator} {divisor}"
        if not self._choose.portable and self._choose.one_in(2):
            if sort == INTEGER:
                # This may end up in an LTLSPEC, where no guard around it would count.
                return f"{dividend} {operator} ({divisor} != {zero} ? {divisor} : {one})"
            return f"{divisor} != {zero} ? {dividend} {operator} {divisor} : {dividend}"
        odd = f"{divisor} * 2 + 1" if sort == INTEGER else f"{divisor} | {one}"
        return f"{dividend} {operator} ({odd})"

    def _integer_forms(self, sort: Sort, depth: int) -> list[_Form]:
        forms = self._arithmetic_forms(sort, depth)
        forms += [self._call("toint", depth, BOOLEAN), self._call("count", depth, BOOLEAN, BOOLEAN, BOOLEAN)]
        if self._has_words():
            forms.append(lambda: self._call("toint", depth, self._word_sort())())
        return forms

    def _word_forms(self, sort: Sort, depth: int) -> list[_Form]:
        width = sort.width
        forms = self._arithmetic_forms(sort, depth)
        forms += [
            lambda: f"!{self.of_sort(sort, depth)}",
            self._infix(sort, _CONNECTIVES, depth),
            lambda: f"{self.of_sort(sort, depth)} {self._choose.pick(['<<', '>>'])} {self._shift_amount(width, depth)}",
            self._call("signed" if sort.signed else "unsigned", depth, sort._replace(signed=not sort.signed)),
            lambda: self._call("resize", depth, sort._replace(width=1 + self._choose.up_to(MAX_WIDTH)), width)(),
        ]
        if width > 1:
            forms.append(self._call("extend", depth, sort._replace(width=width - 1), 1))
        if not sort.signed:
            forms.append(lambda: self._slice(width, depth))
            forms.append(self._call("word1", depth, BOOLEAN) if width == 1 else lambda: self._joined(width, depth))
        return forms

    def _shift_amount(self, width: int, depth: int) -> str:
        # NuSMV 2.5 fails on a shift by a word of one bit.
        if (width > 2 or not self._choose.portable) and self._choose.one_in(3):
            return self.of_sort(Sort("word", (width + 1).bit_length() - 1), depth)
        return self.within(RangeDomain(0, width), depth)

    def _slice(self, width: int, depth: int) -> str:
        low = self._choose.up_to(1)
        whole = Sort("word", width + low + self._choose.up_to(1), self._choose.one_in(2))
        return f"{self.of_sort(whole, depth)}[{low + width - 1}:{low}]"

    def _joined(self, width: int, depth: int) -> str:
        high = 1 + self._choose.up_to(width - 2)
        return " :: ".join(
            self.of_sort(Sort("word", each, self._choose.one_in(2)), depth) for each in (high, width - high)
        )


def _is_listed(term: Named) -> bool:
    return term.domain is not None and not term.sort.is_set and term.sort.kind != "word"


def _lies_within(term: Named, domain: Domain) -> bool:
    if term.domain is None or not _is_listed(term) or term.sort == BOOLEAN:
        return False
    return set(term.domain.values) <= set(domain.values)
