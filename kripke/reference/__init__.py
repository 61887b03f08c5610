"""The reference checker: it lists a small model's states, and shares no code with the encoder that it checks.

Read `graph` (the states and steps), `bounded` (every path of k steps), `fair_cycles`, then `ltl` and `ctl`.
"""
