"""Model-written puzzles whose shortest solutions are known, and too deep for bounded search."""

import pytest

import planproof


def hanoi(discs):
    lines = ["MODULE main", f"VAR moved : 0..{discs - 1};"]
    for disc in range(discs):
        unblocked = "".join(f" & d{smaller} != d{disc} & d{smaller} != next(d{disc})" for smaller in range(disc))
        lines += [
            f"VAR d{disc} : {{left, middle, right}}; INIT d{disc} = left",
            f"TRANS moved = {disc} ? next(d{disc}) != d{disc}{unblocked} : next(d{disc}) = d{disc}",
        ]
    return "\n".join([*lines, f"LTLSPEC !F ({' & '.join(f'd{disc} = right' for disc in range(discs))})", ""])


def sliding_tiles(start):
    """Two rows of three. Tile 0 is the gap, and tile i belongs in cell i."""
    lines = ["MODULE main", "VAR move : {up, down, left, right}; at : array 0..5 of 0..5;", "ASSIGN"]
    lines += [f"init(at[{tile}]) := {start.index(tile)};" for tile in range(6)]
    lines += [
        "next(at[0]) := case move = up & at[0] > 2 : at[0] - 3; move = down & at[0] < 3 : at[0] + 3;",
        "move = left & at[0] mod 3 > 0 : at[0] - 1; move = right & at[0] mod 3 < 2 : at[0] + 1; TRUE : at[0]; esac;",
    ]
    lines += [f"next(at[{tile}]) := next(at[0]) = at[{tile}] ? at[0] : at[{tile}];" for tile in range(1, 6)]
    return "\n".join([*lines, f"INVARSPEC !({' & '.join(f'at[{tile}] = {tile}' for tile in range(6))})", ""])


@pytest.mark.parametrize("engine", ["auto", "explicit"])
def test_the_towers_of_hanoi(engine):
    (result,) = planproof.check(hanoi(5), engine=engine, timeout=300).specs
    assert result.verdict == "false"
    assert result.bound == 31 or [warning.kind for warning in result.warnings] == ["not-shortest"]


def test_half_of_the_sliding_puzzles_have_no_solution():
    verdicts = [
        planproof.check(sliding_tiles(start), engine="explicit").specs[0].verdict
        for start in ([0, 2, 1, 3, 5, 4], [0, 2, 1, 3, 4, 5])
    ]
    assert verdicts == ["false", "true"]


def test_explicit_search_gives_up_on_a_wide_input():
    model = (
        "MODULE main VAR x : unsigned word[32]; y : unsigned word[32]; ASSIGN next(y) := x; INVARSPEC x * y = y * x\n"
    )
    (result,) = planproof.check(model, engine="explicit", timeout=300).specs
    assert (result.verdict, result.reason) == ("unknown", "there are too many initial states to list")
