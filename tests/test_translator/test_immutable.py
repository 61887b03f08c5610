import pickle
from dataclasses import replace

from kripke.text.diagnostics import Location
from translator.task import AllOf, AnyOf, Fact, Not, Wait


def test_parts_of_a_task_are_equal_by_class_and_fields():
    fact = Fact("on", ("a", "b"))
    assert {Not(fact): 1}[Not(Fact("on", ("a", "b")))] == 1
    assert AllOf((fact,)) != AnyOf((fact,))
    assert replace(fact, arguments=("b", "a")) != fact == pickle.loads(pickle.dumps(fact))
    assert repr(Not(fact)) == "Not(condition=Fact(predicate='on', arguments=('a', 'b')))"


def test_where_a_part_is_written_makes_no_difference():
    assert Wait(Fact("up"), where=Location("plan.yaml", 3, 1)) == Wait(Fact("up"))
