"""The `planproof` command.

`main` picks one of the `commands`. `batch` runs it over the inputs, `terminal` prints, and `exits` gives the exit code.
`arguments`, `spec_flags` and `llm_flags` hold the flags that several commands share. `choosing` is the dialogue of
an interactive simulation.
"""
