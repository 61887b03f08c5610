"""k-liveness proves that timers run out without counting their ticks, and its lemmas are checked."""

import re
from math import inf

import pytest

from bmc.checker import Checker
from bmc.engines.liveness.stabilising_constraints import Stops, Unfair
from bmc.options import Options
from kripke.text.diagnostics import InternalError
from kripke.text.source import text_source
from smvparse.reader import read_model

CLOCK = """
VAR second : 0..59; minute : 0..59; hour : 0..23; tick : boolean;
ASSIGN init(second) := 0; init(minute) := 0; init(hour) := 0;
  next(second) := tick ? (second + 1) mod 60 : second;
  next(minute) := tick & second = 59 ? (minute + 1) mod 60 : minute;
  next(hour) := tick & second = 59 & minute = 59 ? (hour + 1) mod 24 : hour;
FAIRNESS tick
"""
#: Which way `level` moves depends on `filling`, which stops but may have either value.
TANK = """
VAR level : 0..5000; filling : boolean; IVAR pump : boolean;
ASSIGN init(level) := 2500;
  next(level) := case !pump : level; filling : min(level + 1, 5000); TRUE : max(level - 1, 0); esac;
  next(filling) := level in {0, 5000} ? level = 0 : filling;
FAIRNESS pump
"""
#: With no call waiting, the shuttle may roam for ever. That case is unreachable, not unfair.
SHUTTLE = """
VAR place : 0..3000; called : boolean; IVAR call : boolean; outward : boolean;
ASSIGN init(place) := 1500; init(called) := FALSE;
  next(called) := place != 0 & (called | call);
  next(place) := outward & !called ? min(place + 1, 3000) : max(place - 1, 0);
"""


def check(body):
    model = read_model(text_source("MODULE main\n" + body))
    return Checker(model, Options("k-liveness", bound=40, timeout=120)).check(model.specs[0])


@pytest.mark.parametrize(
    "body",
    [
        CLOCK + "LTLSPEC G F hour = 12",
        CLOCK + "LTLSPEC G (minute = 30 -> F minute = 31)",
        TANK + "LTLSPEC G F level in {0, 5000}",
        SHUTTLE + "LTLSPEC G (called -> F place = 0)",
    ],
    ids=["values out of order", "a suffix that starts late", "either direction", "an unreachable case"],
)
def test_thousands_of_ticks_take_a_few_rounds(body):
    result = check(body)
    assert result.verdict == "true"
    assert int(re.search(r"k = (\d+)", result.proof)[1]) < 20


@pytest.mark.parametrize(
    "body",
    [
        CLOCK.replace("FAIRNESS tick", "") + "LTLSPEC G F hour = 12",
        TANK.replace("level in {0, 5000} ? level = 0 : filling", "!filling") + "LTLSPEC G F level in {0, 5000}",
        SHUTTLE + "LTLSPEC G F place = 0",
    ],
    ids=["the clock may stop", "the direction keeps changing", "nobody need call"],
)
def test_a_timer_that_need_not_run_out_is_refuted(body):
    assert check(body).verdict == "false"


@pytest.mark.parametrize(
    "damage",
    [
        lambda suffix: suffix._replace(lemmas=suffix.lemmas[::-1]),
        lambda suffix: suffix._replace(lemmas=(Stops(next(iter(suffix.system.latches))),)),
        lambda suffix: suffix._replace(lemmas=(Stops(suffix.system.inputs[0]),)),
        lambda suffix: suffix._replace(lemmas=(Unfair((), suffix.system.justice[0]),)),
        lambda suffix: suffix._replace(lemmas=(Unfair((-suffix.system.justice[0],), suffix.system.justice[0]),)),
        lambda suffix: suffix._replace(lemmas=(Unfair((), -1),)),
    ],
    ids=["out of order", "a bit that swings", "an input", "a fair case", "a signal that goes on", "no such justice"],
)
def test_a_lemma_that_does_not_follow_fails_the_check(damage):
    certificate = check(CLOCK + "LTLSPEC G F hour = 12").certificate
    certificate.check(inf)
    with pytest.raises(InternalError):
        certificate._replace(suffix=damage(certificate.suffix)).check(inf)
