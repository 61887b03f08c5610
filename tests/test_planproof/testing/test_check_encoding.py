"""The kit passes correct encodings, and catches and shrinks the classic mistakes."""

from functools import cache

import pytest
from hypothesis import settings

from bmc.encodings.linear import LinearEncoding
from bmc.encodings.textbook import TextbookEncoding
from ltl import formula as ltl
from ltl.formula import subformulas
from planproof.testing import EncodingFault, Witness, check_encoding
from tests.support.models.differential import our_least_bound, read

TRUE, FALSE = 1, -1
MISSED, SPURIOUS = "missed counterexample", "false counterexample"


class Plain:
    """A correct encoding, cut into small methods so that each mistake below can replace one."""

    def __init__(self, path, formula):
        self.path, self.cnf, self.formula = path, path.cnf, formula

    def witness(self):
        k = self.path.steps
        loops = {
            start: self.cnf.all_of([self.closes(start), self.is_fair(start), self.on(self.laps(start), start)])
            for start in self.loop_starts()
        }
        prefix = self.on(range(k + 1), None) if self.allows_prefix() else FALSE
        return Witness(self.cnf.any_of([prefix, *loops.values()]), loops)

    def loop_starts(self):
        return range(self.path.steps)

    def closes(self, start):
        return self.path.same_state(start, self.path.steps)

    def allows_prefix(self):
        return not self.path.justice and not self.path.compassion

    def recurs(self, atom, start):
        return self.cnf.any_of([self.path.at(atom, time) for time in range(start, self.path.steps)])

    def is_fair(self, start):
        just = [self.recurs(atom, start) for atom in self.path.justice]
        return self.cnf.all_of([*just, *(self.is_answered(*pair, start) for pair in self.path.compassion)])

    def is_answered(self, trigger, response, start):
        return self.cnf.any_of([-self.recurs(trigger, start), self.recurs(response, start)])

    def extra_laps(self, operators=ltl.PAST_OPERATORS):
        return sum(isinstance(node, operators) for node in subformulas(self.formula))

    def laps(self, start):
        return [*range(self.path.steps), *list(range(start, self.path.steps)) * self.extra_laps()]

    def ahead(self, node, position, length, back_to):
        """The positions from here on, up to the end of a prefix or once round the loop."""
        return [*range(position, length), *(() if back_to is None else range(back_to, position))]

    def after_last(self, operand_at, back_to):
        return FALSE if back_to is None else operand_at(back_to)

    def until_at_end(self, is_lasso):
        return FALSE

    def release_at_end(self, is_lasso):
        return TRUE if is_lasso else FALSE

    def before_first(self, node):
        return TRUE if isinstance(node, ltl.WeakYesterday) else FALSE

    def release_step(self, release, held, rest):
        return self.cnf.all_of([held, self.cnf.any_of([release, rest])])

    def on(self, times, start):
        cnf, length = self.cnf, len(times)
        back_to = None if start is None else length - (self.path.steps - start)

        @cache
        def at(node, position):
            match node:
                case ltl.Atom(atom):
                    return self.path.at(atom, times[position])
                case ltl.Not(atom):
                    return -at(atom, position)
                case ltl.And(parts) | ltl.Or(parts):
                    join = cnf.all_of if isinstance(node, ltl.And) else cnf.any_of
                    return join([at(part, position) for part in parts])
                case ltl.Next(operand) if position + 1 < length:
                    return at(operand, position + 1)
                case ltl.Next(operand):
                    return self.after_last(lambda target: at(operand, target), back_to)
                case ltl.Yesterday(operand) | ltl.WeakYesterday(operand):
                    return at(operand, position - 1) if position else self.before_first(node)
            is_past = isinstance(node, ltl.PAST_OPERATORS)
            is_until = isinstance(node, ltl.Eventually | ltl.Until | ltl.Once | ltl.Since)
            rest = (self.until_at_end if is_until else self.release_at_end)(back_to is not None)
            rest = (FALSE if is_until else TRUE) if is_past else rest
            for other in range(position + 1) if is_past else reversed(self.ahead(node, position, length, back_to)):
                *left, right = [at(operand, other) for operand in node.operands]
                if is_until:
                    rest = cnf.any_of([right, cnf.all_of([*left, rest])])
                else:
                    rest = self.release_step(cnf.any_of(left), right, rest)
            return rest

        return at(self.formula, 0)


def mistake(name, kind, **methods):
    return pytest.param(type("Mistaken", (Plain,), methods), kind, id=name)


def stops_short(operator):
    def ahead(self, node, position, length, back_to):
        return Plain.ahead(self, node, position, length, None if isinstance(node, operator) else back_to)

    return ahead


def at_most(laps):
    return lambda self: min(laps, Plain.extra_laps(self))


def all_but(*operators):
    return lambda self: Plain.extra_laps(self) - Plain.extra_laps(self, operators)


LOOK_AHEAD = ltl.Eventually, ltl.Always, ltl.Until, ltl.Release
MISTAKES = [
    mistake("no loop to the first state", MISSED, loop_starts=lambda self: range(1, self.path.steps)),
    mistake("no loop of one step", MISSED, loop_starts=lambda self: range(self.path.steps - 1)),
    mistake(
        "the loop closes one state early",
        SPURIOUS,
        closes=lambda self, start: self.path.same_state(start, self.path.steps - 1),
    ),
    mistake("G holds on a loop-free path", SPURIOUS, release_at_end=lambda self, is_lasso: TRUE),
    mistake("U without its eventuality", SPURIOUS, until_at_end=lambda self, is_lasso: TRUE if is_lasso else FALSE),
    mistake("V must be released", MISSED, release_at_end=lambda self, is_lasso: FALSE),
    mistake(
        "V lets go one state early",
        SPURIOUS,
        release_step=lambda self, release, held, rest: self.cnf.any_of([release, self.cnf.all_of([held, rest])]),
    ),
    mistake(
        "X holds past the end",
        SPURIOUS,
        after_last=lambda self, operand_at, back_to: TRUE if back_to is None else operand_at(back_to),
    ),
    mistake("X does not follow the loop", MISSED, after_last=lambda self, operand_at, back_to: FALSE),
    *(mistake(f"{kind.__name__} does not look round the loop", None, ahead=stops_short(kind)) for kind in LOOK_AHEAD),
    mistake("no loop-free witness", MISSED, allows_prefix=lambda self: False),
    mistake("fairness is ignored", SPURIOUS, is_fair=lambda self, start: TRUE),
    mistake("a prefix counts under fairness", SPURIOUS, allows_prefix=lambda self: True),
    mistake("fairness is met before the loop", None, recurs=lambda self, atom, start: Plain.recurs(self, atom, 0)),
    mistake(
        "compassion is taken for justice", MISSED, is_answered=lambda self, _, atom, start: self.recurs(atom, start)
    ),
    mistake("Y holds at time 0", SPURIOUS, before_first=lambda self, node: TRUE),
    *(mistake(f"past operators see {laps} extra laps", None, extra_laps=at_most(laps)) for laps in range(4)),
    mistake("Z needs no extra lap", None, extra_laps=all_but(ltl.WeakYesterday)),
    mistake("O and H need no extra lap", None, extra_laps=all_but(ltl.Once, ltl.Historically)),
    mistake("S and T need no extra lap", None, extra_laps=all_but(ltl.Since, ltl.Trigger)),
]


@pytest.mark.parametrize("encoding", [LinearEncoding, TextbookEncoding, Plain])
def test_correct_encodings_pass(encoding):
    examples = settings().max_examples // 2
    coverage = check_encoding(encoding, examples=examples)
    assert coverage.cases == examples
    assert min(coverage.satisfiable, coverage.unsatisfiable) > examples


@pytest.mark.parametrize(("encoding", "kind"), MISTAKES)
def test_a_classic_mistake_is_caught_and_shrunk_with_no_random_case(encoding, kind):
    with pytest.raises(EncodingFault) as caught:
        check_encoding(encoding, examples=0)
    fault = caught.value
    assert fault.kind in ((kind,) if kind else (MISSED, SPURIOUS))
    assert len(fault.structure.labels) <= 3
    assert len(subformulas(fault.formula)) <= 6
    assert fault.k <= 3


def test_random_cases_find_what_is_too_big_for_the_tiny_ones():
    short_sighted = type("ShortSighted", (Plain,), {"loop_starts": lambda self: range(self.path.steps)[-3:]})
    assert check_encoding(short_sighted, past=False, examples=0).cases == 0
    with pytest.raises(EncodingFault, match="missed counterexample at k = 4"):
        check_encoding(short_sighted, past=False)


def test_the_report_is_a_runnable_file(tmp_path, nusmv):
    never_loops = type("NeverLoops", (Plain,), {"loop_starts": lambda self: ()})
    with pytest.raises(EncodingFault, match="missed counterexample at k = 1") as caught:
        check_encoding(never_loops, compassion=False, save_to=tmp_path / "fault.smv")
    text = (tmp_path / "fault.smv").read_text()
    model = read(text)
    assert text == caught.value.smv
    assert nusmv.least_bounds(text) == [our_least_bound(model, model.specs[0])] == [1]


def test_an_exception_is_reported_on_a_small_case():
    with pytest.raises(EncodingFault, match="exception at k = 1") as caught:
        check_encoding(type("Broken", (Plain,), {"closes": lambda self, start: 1 // start}))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert len(caught.value.structure.labels) == 1


def test_features_can_be_left_out():
    methods = {"is_fair": lambda self, start: TRUE, "before_first": None}
    coverage = check_encoding(
        type("Future", (Plain,), methods), past=False, justice=False, compassion=False, examples=60
    )
    assert coverage.cases == 60
