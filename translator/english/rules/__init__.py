"""Learns a domain from rules that spell out conditions and effects.

`learning` leads through the stages: `rule_sentences`, the actions' `signatures`, the `predicates`, and the `doubts`
that the problem has to settle.
"""
