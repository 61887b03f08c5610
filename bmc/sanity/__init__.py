"""Warnings about a model or a spec, which change no verdict.

Read `checks`. Its hardest question is `dead_ends`, which is cheap where `known_states` has the reachable states.
"""
