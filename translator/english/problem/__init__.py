"""Reads the initial facts, the goal and the plan, and refuses them unless they have one meaning.

Start at `statement`. `unused_facts` admits facts that no rule has, `names` says when two names are two objects, and
`closed_world` follows the plan to check that no doubt about either could change the verdict.
"""
