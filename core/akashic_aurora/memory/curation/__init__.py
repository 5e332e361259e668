"""`triage`, `curate` and `forget`: keeping the stored lessons worth reading."""
