"""The store: its ledger of events, its index, settings, and the masking of secrets."""
