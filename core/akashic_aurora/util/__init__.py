"""Small helpers that know nothing of Aurora: files, locks, time and text."""
