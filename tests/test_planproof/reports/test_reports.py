"""Traces, errors and tables as text."""

import csv
import io
import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from kripke.text.diagnostics import Diagnostic
from kripke.trace import Trace
from kripke.values import Word
from planproof.reports.check_csv import csv_text
from planproof.reports.json_data import trace_json
from planproof.reports.text.errors import error_text
from planproof.reports.text.style import Style, for_terminal
from planproof.reports.text.trace import nusmv_trace, trace_table
from tests.support.cli import run_cli

LASSO = Trace(
    {"x": 0, "on": False, "size": Word(-3, 4, True)},
    changes=({"x": 1}, {"on": True}, {"on": False}),
    inputs=({"key": "up"}, {"key": "flip"}, {"key": "flip"}),
    loop_start=1,
)


def test_a_table_shows_changes_inputs_and_the_loop():
    assert trace_table(LASSO).splitlines() == [
        "state  x  on     | input:  key",
        "    0  0  FALSE  |         up",
        "    1  1  .      |         flip  <- loop starts",
        "    2  .  TRUE   |         flip",
        "    3  .  FALSE  |               <- back at state 1",
        "in every state: size = -0sd4_3",
    ]


def test_a_table_too_wide_becomes_a_list_of_changes():
    assert trace_table(LASSO, columns=32).splitlines() == [
        "state 0: x = 0, on = FALSE,",
        "         size = -0sd4_3",
        "  input: key = up",
        "state 1: x = 1  <- loop starts",
        "  input: key = flip",
        "state 2: on = TRUE",
        "state 3: on = FALSE  <- back at state 1",
    ]


def test_colour_does_not_move_the_columns():
    coloured = for_terminal(trace_table(LASSO, Style(True)), Style(True))
    for code in ("0", "1", "2", "1;33"):
        assert f"\x1b[{code}m" in coloured
        coloured = coloured.replace(f"\x1b[{code}m", "")
    assert coloured == trace_table(LASSO)


def test_nusmv_prints_a_step_s_inputs_before_the_state_it_reaches():
    assert [line.strip() for line in nusmv_trace(LASSO, 2).splitlines()[6:]] == [
        *("-> Input: 2.2 <-", "key = up", "-- Loop starts here", "-> State: 2.2 <-", "x = 1"),
        *("-> Input: 2.3 <-", "key = flip", "-> State: 2.3 <-", "on = TRUE"),
        *("-> Input: 2.4 <-", "-> State: 2.4 <-", "on = FALSE"),
    ]


def test_json_states_hold_the_inputs_of_the_step_that_leaves_them():
    assert trace_json(LASSO) == {
        "states": [
            {"x": 0, "on": False, "size": -3, "key": "up"},
            {"x": 1, "on": False, "size": -3, "key": "flip"},
            {"x": 1, "on": True, "size": -3, "key": "flip"},
            {"x": 1, "on": False, "size": -3},
        ],
        "loop_start": 1,
    }


def test_the_caret_allows_for_tabs_wide_letters_and_controls():
    text = error_text(Diagnostic("bad", "m.smv", 12, 6, "\t日本\x1b y"))
    assert text.splitlines() == ["m.smv:12:6: error: bad", "  12 |     日本\\x1b y", "     | " + " " * 13 + "^"]


def test_a_long_line_is_cut_around_the_caret():
    _, line, caret = error_text(Diagnostic("bad", "m", 1, 5001, "a" * 5000 + "X" + "b" * 5000)).splitlines()
    assert len(line) < 140
    assert line[caret.index("^")] == "X"


@given(st.text(st.characters(max_codepoint=0x2070)), st.booleans())
def test_no_control_character_reaches_the_terminal(text, colour):
    shown = for_terminal(text + "\x1b[1;32m\u202e\x9b", Style(colour))
    assert {c for c in shown if unicodedata.category(c) == "Cc" or c == "\u202e"} <= {"\n", "\t"}


def test_csv_cells_stay_text():
    cells = ["=1+1", " @cmd", "-x < 3", 'a,"b"\nc', -3, None]
    rows = list(csv.reader(io.StringIO(csv_text(list("abcdef"), [cells]))))
    assert rows[1] == ["'=1+1", "' @cmd", "'-x < 3", 'a,"b"\nc', "-3", ""]


def test_the_states_of_subformulas_are_not_named_like_the_models_values():
    model = "MODULE main VAR s : {s0, s1}; INIT s = s1 TRANS next(s) = s0 SPEC AX s = s0 & s = s1"
    out = run_cli("check", "-", "--subformulas", stdin=model).out
    assert "#0: s = s1 (initial)" in out and "s = s0: #1" in out
