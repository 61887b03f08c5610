"""Fuzzes the decoding of input files with atheris. Run `python tests/fuzz/source_bytes.py -max_total_time=60`."""

import sys

import atheris

with atheris.instrument_imports(include=["kripke"]):
    from kripke.text.diagnostics import InputError
    from kripke.text.source import decode_source


def fuzz(data):
    try:
        text = decode_source(data, "input").text
    except InputError as error:
        assert error.diagnostic.file == "input"
    else:
        assert not set(b"\r\0") & set(text.encode())


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
