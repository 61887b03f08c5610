"""The offline reader of templated English. It reads every sentence with certainty, or says which one it cannot.

Start at `reader`. `text` cuts the input into sentences and parts. The rules then give a `language`: a domain, with
`phrases` for its facts and steps. It is learnt by `rules`, or taken from the `library`, whose files `domain_file`
reads. Last, `problem` reads the initial facts, the goal and the plan in that language.
"""

from translator.english.reader import read_task

__all__ = ["read_task"]
