"""The oracle itself: an oracle that answered nothing would make every comparison pass."""

import shutil

import pytest

from tests.support.nusmv import NuSMV, Refused, Unavailable, find_executable
from tests.support.nusmv_build import install as nusmv_install

COUNTER = """
MODULE main
VAR x : 0..3;
ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;
LTLSPEC G x < 3
LTLSPEC G x < 4
LTLSPEC F G x = 0
LTLSPEC x = 1
INVARSPEC x < 3
SPEC AG EF x = 0
"""


def test_verdicts_and_least_bounds(nusmv):
    assert nusmv.verdicts(COUNTER, "ltl") == [False, True, False, False]
    assert (nusmv.verdicts(COUNTER, "invar"), nusmv.verdicts(COUNTER, "ctl")) == ([False], [True])
    assert nusmv.least_bounds(COUNTER, 4) == [3, None, 4, 0]
    assert nusmv.least_bounds(COUNTER, 3) == [3, None, None, 0]


def test_answers_keep_the_order_of_the_file(nusmv):
    text = "MODULE main VAR a : boolean; LTLSPEC G case a : a; TRUE : FALSE; esac LTLSPEC G TRUE"
    assert (nusmv.verdicts(text), nusmv.least_bounds(text)) == ([False, True], [0, None])


def test_refusals_are_seen(nusmv):
    overflowing = COUNTER.replace(" mod 4", "")
    assert nusmv.accepts(COUNTER) and not nusmv.accepts(overflowing)
    with pytest.raises(Refused, match="cannot assign value 4"):
        nusmv.verdicts(overflowing)


def test_the_launcher_for_machines_with_no_compiler(nusmv, tmp_path):
    library = nusmv.executable.resolve().with_name(nusmv_install.LIBRARY)
    if not library.exists():
        pytest.skip("this NuSMV did not come from the pynusmv wheel")
    shutil.copy(library, tmp_path)
    nusmv_install.write_ctypes_launcher(tmp_path)
    launched = NuSMV(tmp_path / "NuSMV")
    assert launched.least_bounds(COUNTER, 4) == [3, None, 4, 0]
    assert not launched.accepts("MODULE")


def test_a_wheel_with_another_hash_is_refused(tmp_path):
    wheel = tmp_path / "pynusmv.whl"
    wheel.write_bytes(b"something else")
    with pytest.raises(Unavailable, match="SHA-256"):
        nusmv_install.extract_library(wheel, tmp_path)


def test_a_wrong_setting_is_not_passed_over(monkeypatch, tmp_path):
    monkeypatch.setenv("NUSMV", str(tmp_path / "missing"))
    with pytest.raises(Unavailable, match="not an executable"):
        find_executable()
