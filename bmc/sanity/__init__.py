"""Warnings about a model or a spec, which change no verdict. Read `checks`; its hardest question is `dead_ends`."""
