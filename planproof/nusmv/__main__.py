"""`python -m planproof.nusmv` is `planproof-nusmv`."""

from planproof.nusmv.main import main

if __name__ == "__main__":
    raise SystemExit(main())
