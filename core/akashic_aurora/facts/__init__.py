"""Scoped, versioned key-value memory, with provenance and a confidence that decays."""
