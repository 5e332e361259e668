"""`aurora space`: a file for each of its verbs, and for what they share."""
