"""Reports for a terminal, and for an LLM.

Start at `check` (with `subformulas`), `plan` (with `story`, for one that branches), `explain` (with `proof`) or
`errors`. `feedback` and `decision` word a verdict and a guard's answer. All rest on `trace`, `tables` and `style`.
"""
