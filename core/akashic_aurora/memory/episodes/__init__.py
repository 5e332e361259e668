"""What each actor did: outcomes, and the episodes from a failure to its end."""
