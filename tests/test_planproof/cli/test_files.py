"""Output files are whole or untouched, and never replace an input."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from kripke.text.diagnostics import InputError
from planproof.files import check_outputs, write_file

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes or devices")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("old")
    return path


def test_text_is_written_as_utf8_with_its_own_newlines(old):
    write_file(old, "ψ\n")
    assert old.read_bytes() == "ψ\n".encode()
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("alias", ["same", "relative", "hard link", pytest.param("symbolic link", marks=posix_only)])
def test_an_input_is_never_overwritten(alias, old, monkeypatch):
    monkeypatch.chdir(old.parent)
    name = {"same": old, "relative": os.path.join(".", old.name)}.get(alias, "link")
    if alias.endswith("link"):
        (os.link if alias == "hard link" else os.symlink)(old, name)
    with pytest.raises(InputError, match="it is an input"):
        write_file(name, "new", inputs=["-", None, old])
    assert old.read_text() == "old"


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_and_no_litter(fault, raised, old, monkeypatch):
    def fail(descriptor):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_file(old, "new")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["."], "is a folder"),
        (["no/such"], "folder does not exist"),
        (["a", None, "./a"], "two outputs"),
        ([""], "empty"),
    ],
)
def test_hopeless_outputs_are_refused_early(names, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        check_outputs(names)


@posix_only
def test_links_and_modes_survive(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old)
    write_file(link, "new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o600)


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, "through")
        assert reader.read() == b"through"
    assert pipe.is_fifo()


@posix_only
def test_writers_at_once_never_mix(old):
    contents = [letter * 200_000 for letter in "abcd"]

    def write_then_read(content):
        write_file(old, content)
        return old.read_text()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_then_read, contents * 3)) <= set(contents)
