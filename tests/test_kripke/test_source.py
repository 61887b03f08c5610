"""Files as people save them."""

import codecs
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.limits import deep_recursion, limit
from kripke.text.source import Source, decode_source, read_source, read_stream, text_source, with_source_line

TEXT = "-- Zoë’s café costs 5 €\nMODULE main\n"
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def refusal(function, *arguments):
    with pytest.raises(InputError) as caught:
        function(*arguments)
    return caught.value.diagnostic


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
def test_unicode_encodings(encoding, mark, newline):
    assert decode_source((mark + TEXT.replace("\n", newline)).encode(encoding), "f") == Source(TEXT, "f")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (TEXT.encode("cp1252"), TEXT),
        (b"caf\xe9", "café"),
        (b"x" * 300_000 + b"caf\xe9\n", "x" * 300_000 + "café\n"),
        (f"BMW {TEXT}".encode(), f"BMW {TEXT}"),
        (TEXT.encode("utf-8-sig") * 2, TEXT * 2),
        (b"text\r\n\x1a", "text\n"),
        (b"text\n" + bytes(100), "text\n"),
        ("-- 这是一个很长的中文注释，比模型还长\nx".encode("utf-16"), "-- 这是一个很长的中文注释，比模型还长\nx"),
        ("a".encode("utf-16-le"), "a"),
        (b"", ""),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_legacy_and_patched_files(data, text):
    assert decode_source(data, "f").text == text


@given(
    st.sampled_from(["", "BM", "MZ", "ID3", "# coding: cp1252\n"]),
    st.text(st.characters(codec="utf-8", min_codepoint=32)),
)
def test_valid_utf8_is_never_misread(start, text):
    assert decode_source((start + text).encode(), "f") == text_source(start + text, "f")


@pytest.mark.parametrize("zeros", [1, 2, 3, 4, 100, 101])
@pytest.mark.parametrize("text", ["MODULE main\n", "MODULE main \n", TEXT, TEXT + " ", TEXT * 20])
def test_padding_does_not_make_utf8_look_like_utf16(text, zeros):
    assert decode_source(text.encode() + bytes(zeros), "f").text == text


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n",
        b"PK\x03\x04\x14\0\0\0rest",
        gzip.compress(b"MODULE main", mtime=0),
        b"\x7fELF\x02\x01\x01\0\0\0\x03rest of a program",
        bytes(1000),
    ],
    ids=["pdf", "zip", "gzip", "program", "zeros"],
)
def test_what_is_not_text_is_refused(data):
    diagnostic = refusal(decode_source, data, "f")
    assert diagnostic.file == "f"
    assert "binary" in diagnostic.message


def test_damage_in_a_wide_encoding_is_located():
    diagnostic = refusal(decode_source, "one\ntwo".encode("utf-16")[:-1], "f")
    assert (diagnostic.line, diagnostic.column) == (2, 3)


@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF32_BE]), st.binary())
def test_any_bytes_are_clean_text_or_refused(mark, data):
    try:
        text = decode_source(mark + data, "f").text
    except InputError as error:
        assert error.diagnostic.file == "f"
    else:
        assert not set(b"\r\0") & set(text.encode())


def test_unreadable_paths(tmp_path):
    (tmp_path / "my model.smv").write_text(TEXT, encoding="utf-8")
    assert read_source(tmp_path / "my model.smv").text == TEXT
    assert "folder" in refusal(read_source, tmp_path).message
    assert refusal(read_source, tmp_path / "my model").message.endswith("my model.smv?")
    assert refusal(read_source, tmp_path / "no" / "such").message.endswith("does not exist")
    assert refusal(read_source, "a\0b").message.startswith("cannot read")


def test_an_endless_stream_meets_the_size_limit(monkeypatch):
    class Endless(io.RawIOBase):
        def read(self, size):
            return b"x" * size

    monkeypatch.setenv("PLANPROOF_MAX_INPUT_BYTES", "10")
    diagnostic = refusal(read_stream, Endless(), "tap")
    assert (diagnostic.file, diagnostic.category) == ("tap", "limit")
    assert "PLANPROOF_MAX_INPUT_BYTES" in diagnostic.message
    assert decode_source(b"x" * 10, "f").text == "x" * 10


@pytest.mark.parametrize("setting", ["lots", "-1", "1e9", "9" * 5000])
def test_a_limit_must_be_a_number(setting, monkeypatch):
    monkeypatch.setenv("PLANPROOF_MAX_NESTING", setting)
    assert "PLANPROOF_MAX_NESTING" in refusal(limit, "nesting").message


@pytest.mark.parametrize(("setting", "value"), [("1,000", 1000), ("2_000 ", 2000), ("", 100_000)])
def test_a_limit_may_be_written_as_messages_write_it(setting, value, monkeypatch):
    monkeypatch.setenv("PLANPROOF_MAX_NESTING", setting)
    assert limit("nesting") == value


def test_deep_recursion_ends_at_the_nesting_limit(monkeypatch):
    def depth(levels):
        return levels and 1 + depth(levels - 1)

    deep = deep_recursion()(depth)
    assert deep(50_000) == 50_000
    monkeypatch.setenv("PLANPROOF_MAX_NESTING", "100")
    assert refusal(deep, 50_000).category == "limit"


def test_the_source_line_comes_from_the_file_that_is_named(tmp_path):
    other = tmp_path / "domain"
    other.write_text("a\nb\n")
    source = Source("one\ntwo", "plan")
    assert with_source_line(Diagnostic("", "plan", 2), source).source_line == "two"
    assert with_source_line(Diagnostic("", str(other), 2), source).source_line == "b"
    assert with_source_line(Diagnostic("", "plan", 3), source).source_line is None
    assert with_source_line(Diagnostic(""), source).file == "plan"
