"""`planproof-nusmv`: NuSMV's command line and shell, as a layer over `load_model`, `check` and `state_space`.

Read `main` for the flags and batch mode, then `shell`, whose table lists the commands. They act on a `session`, and are
written in `properties`, `states` and `simulation`. `traces` prints a trace as text or XML, and `spelling` a spec.
"""
