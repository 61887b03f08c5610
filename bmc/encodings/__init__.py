"""An LTL formula as clauses over a path, or as latches beside a system.

Read `encoding` (the protocol) and `textbook`. Then `expansion` has the laws behind both `linear`, which the
bounded search uses, and `tableau`, which the proof engines use.
"""
