"""Finds changed code that no test notices, and writes a test that does."""
