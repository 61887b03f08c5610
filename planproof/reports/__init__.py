"""The data of `planproof.results` as `text`, `html`, JSON, CSV or DOT. A report never reads, compiles or checks."""
