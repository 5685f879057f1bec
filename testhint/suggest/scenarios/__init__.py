"""Tests in the making, and the probe that shows what could be checked at their end."""
