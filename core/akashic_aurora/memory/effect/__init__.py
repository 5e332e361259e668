"""`effect`: the holdout, its trials and their statistics."""
