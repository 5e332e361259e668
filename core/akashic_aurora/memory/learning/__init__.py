"""Capture, credit and `mine`: lessons from what agents did."""
