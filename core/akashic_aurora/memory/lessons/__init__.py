"""Lessons as they are stored: their fields, their catalog and their counts."""
