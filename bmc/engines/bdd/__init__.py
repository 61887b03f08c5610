"""Symbolic model checking with binary decision diagrams, on the library oxidd. Nothing else imports that library.

Read `space` (the fixpoints), `relation` (the image of a set) and `search` (invariants and LTL). `diagrams` turns gates
into BDDs and keeps the limits. `order` guesses a variable order, and `sifting` mends it when the diagrams grow.
"""
