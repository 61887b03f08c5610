"""The requests of `llm-task`, and what is made of their replies.

Read `outline`, `world` and `plan`, in the order of the requests. Each entry of a reply names its sentences: `citations`
checks that none is left out, and `account` says what each became. `version1` upgrades a saved reply.
"""
