"""What holds for every command: help, exit codes, faults, and streams that misbehave."""

import os
import signal
import subprocess
import sys

import pytest

import planproof
from kripke.text.diagnostics import InternalError
from planproof.cli.main import COMMANDS
from tests.support.cli import COMMAND, ROOT, environment, run_cli, run_process

COUNTER, PETERSON = ROOT / "examples/smv/counter.smv", ROOT / "examples/smv/peterson.smv"
#: The second spec keeps bounded search busy for as long as it is let.
ENDLESS = "MODULE main VAR x : boolean; y : boolean; ASSIGN init(y) := x; next(y) := next(x);\n" + (
    "INVARSPEC x\nINVARSPEC x = y\nINVARSPEC !x\n"
)
ENDLESS_SEARCH = ["check", "-bmc", "--bound", "1000000000", "--no-simplify"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


def test_version():
    assert run_cli("--version") == (0, f"planproof {planproof.__version__}\n", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples(command):
    outcome = run_cli(command, "--help")
    assert outcome.code == 0
    assert f"planproof {command} " in outcome.out.partition("examples:")[2]
    assert run_cli("help", command) == outcome
    assert f"\n  {command} " in run_cli("--help").out


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "commands:"),
        (["chek"], "did you mean check?"),
        (["-bmc", "m.smv"], "planproof check -bmc m.smv"),
        (["--json", "check"], "start with one of verify"),
        (["check"], "required: MODEL.smv"),
        (["check", "m.smv", "--bond", "3"], "did you mean --bound?"),
        (["check", "m.smv", "--bound", "-1"], "whole number"),
        (["check", "m.smv", "--timeout", "nan"], "seconds above 0"),
        (["check", "-", "-"], "only once"),
        (["check", "m.smv", "--csv", "-"], "name of a file"),
    ],
)
def test_bad_usage(arguments, advice):
    outcome = run_cli(*arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert advice in outcome.err


def test_a_star_that_the_shell_left_alone_is_expanded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.smv", "a.smv"):
        (tmp_path / name).write_text("MODULE main")
    rows = run_cli("check", "*.smv", "*.none", "--json").json
    assert [(row["input"], bool(row["error"])) for row in rows] == [
        ("a.smv", False),
        ("b.smv", False),
        ("*.none", True),
    ]


def test_flags_may_stand_between_files():
    assert [row["input"] for row in run_cli("check", COUNTER, "--json", PETERSON).json] == [str(COUNTER), str(PETERSON)]


@pytest.mark.parametrize("fault", [InternalError("replay failed"), RecursionError(), KeyError("x"), MemoryError()])
@pytest.mark.parametrize("method", ["__init__", "check"])
def test_an_internal_fault_exits_2_and_spares_the_other_inputs(method, fault, monkeypatch):
    from bmc.checker import Checker

    working, faults = getattr(Checker, method), [fault]

    def faulty(*arguments):
        if faults:
            raise faults.pop()
        return working(*arguments)

    monkeypatch.setattr(Checker, method, faulty)
    outcome = run_cli("check", COUNTER, COUNTER, "--json")
    assert outcome.code == 2
    assert [(row["verdict"], bool(row["error"])) for row in outcome.json] == [(None, True), ("false", False)]
    assert "Traceback" not in outcome.err


def test_a_fault_outside_any_input_exits_2_and_can_be_traced(monkeypatch):
    monkeypatch.setattr("planproof.cli.commands.check.run", lambda args: 1 / 0)
    quiet = run_cli("check", "m.smv")
    monkeypatch.setenv("PLANPROOF_DEBUG", "1")
    traced = run_cli("check", "m.smv")
    assert (quiet.code, traced.code) == (2, 2)
    assert ("Traceback" in quiet.err, "Traceback" in traced.err) == (False, True)


def test_a_fault_in_reporting_a_fault_still_exits_2(monkeypatch):
    monkeypatch.setattr("planproof.cli.commands.check.run", lambda args: 1 / 0)
    monkeypatch.setattr("planproof.cli.terminal.show_error", lambda diagnostic: 1 / 0)
    assert run_cli("check", "m.smv").code == 2


def run_into(stdout):
    done = subprocess.run([*COMMAND, "check", PETERSON], stdout=stdout, stderr=subprocess.PIPE, env=environment())
    return done.returncode, done.stderr.decode()


@posix_only
def test_a_closed_pipe_ends_the_run_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert run_into(pipe) == (2, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_no_verdict():
    with open("/dev/full", "wb") as disk:
        assert run_into(disk) == (2, "planproof: error: cannot write to standard output: No space left on device\n")


@pytest.mark.parametrize(
    ("env", "shown"),
    [({"PYTHONIOENCODING": "cp1252"}, "\\u03c8.smv"), ({"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}, "ψ.smv")],
)
def test_any_name_prints_in_any_encoding(env, shown, tmp_path):
    (tmp_path / "ψ.smv").write_bytes(PETERSON.read_bytes())
    outcome = run_process("check", "ψ.smv", env=env, cwd=tmp_path)
    assert (outcome.code, outcome.out.splitlines()[-1]) == (0, f"{shown}: 3 true")


def test_an_input_cannot_drive_the_terminal(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    outcome = run_cli("check", "-", stdin="MODULE main\nINVARSPEC nothing -- \x1b]0;title\x07\n")
    assert "\\x1b]0;title\\x07" in outcome.err
    assert "\x1b[1;31merror" in outcome.err


def test_ctrl_c_keeps_the_answers_so_far(monkeypatch):
    def press_ctrl_c(text):
        if text.startswith("spec 2 of 3, bound 3"):
            raise KeyboardInterrupt

    monkeypatch.setattr("planproof.cli.commands.check.show_progress", press_ctrl_c)
    outcome = run_cli(*ENDLESS_SEARCH, "--json", "-", COUNTER, stdin=ENDLESS)
    assert outcome.code == 130
    assert [[spec["verdict"] for spec in row["specs"]] for row in outcome.json] == [["false", "unknown", "unknown"]]


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_real_ctrl_c(jobs, tmp_path):
    (tmp_path / "m.smv").write_text(ENDLESS)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    command = [*COMMAND, *ENDLESS_SEARCH, "--jobs", jobs, tmp_path / "m.smv"]
    with subprocess.Popen(
        command, env=environment(), preexec_fn=heed_ctrl_c, start_new_session=True, **pipes
    ) as process:
        try:
            assert process.stdout.readline().startswith(b"[0] false")
            os.killpg(process.pid, signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, err) == (130, b"")
    assert out.endswith(b"(interrupted)\n")


def heed_ctrl_c():
    """A test run in the background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def on_a_terminal(*arguments, env):
    import pty

    ours, theirs = pty.openpty()
    env = environment({"TERM": "xterm", "NO_COLOR": "", "FORCE_COLOR": "", **env})
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=env), open(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        try:
            while chunk := screen.read(4096):
                shown += chunk
        except OSError:
            pass
    return shown.decode()


@posix_only
@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_on_a_terminal(env, coloured):
    shown = on_a_terminal("check", COUNTER, env=env)
    assert ("\x1b[" in shown, "2 false" in shown) == (coloured, True)


@posix_only
def test_long_work_shows_progress_on_a_terminal_only(tmp_path):
    (tmp_path / "m.smv").write_text(ENDLESS)
    arguments = [*ENDLESS_SEARCH, "--timeout", "2", tmp_path / "m.smv"]
    assert " s] spec 2 of 3" in on_a_terminal(*arguments, env={})
    assert run_cli(*arguments, "--timeout", "0.2").err == ""


def test_jobs_work_under_spawn():
    code = (
        "import multiprocessing, sys; from planproof.cli.main import main; "
        "multiprocessing.set_start_method('spawn'); sys.exit(main())"
    )
    for inputs in ([COUNTER], [PETERSON, "missing.smv", "-"]):
        command = [sys.executable, "-c", code, "check", "-bmc", "--jobs", "2", *inputs]
        done = subprocess.run(command, input=COUNTER.read_text(), capture_output=True, text=True, env=environment())
        assert (done.returncode, done.stdout, done.stderr) == run_cli(
            "check", "-bmc", *inputs, stdin=COUNTER.read_bytes()
        )
