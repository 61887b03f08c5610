"""The data of `planproof.results` as `text`, `html`, `json_data`, `check_csv`, `junit` or `dot`.

A report never reads, compiles or checks.
"""
