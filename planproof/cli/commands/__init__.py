"""A module for each subcommand, with `add_arguments(parser)` and `run(args)`. Only the one in use is imported."""
