"""Noticing that the person has said something that should hold in later sessions."""
