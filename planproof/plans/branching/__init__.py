"""The verdict on a plan that branches or loops.

`verdict` proves safety, with lemmas from `assertions`, and then asks `ending` whether every run ends. `confirmation` is
the simulator's second opinion, and `dead_branches` finds what no run does.
"""
