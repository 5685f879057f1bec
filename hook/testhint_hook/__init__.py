"""The command line and the pre-commit hook."""

NOTHING_TO_CHECK = "No changed Java to check."
