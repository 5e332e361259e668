"""Searching the raw record, and telling from it why something was shown, credited or stopped."""
