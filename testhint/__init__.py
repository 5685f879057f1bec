"""The engine: models propose, the build decides."""

SETTINGS_FILE = ".testhint.toml"
