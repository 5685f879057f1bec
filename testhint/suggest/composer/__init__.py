"""Composes a statement from the types in scope, one learned choice at a time."""
