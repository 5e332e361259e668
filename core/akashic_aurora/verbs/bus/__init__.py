"""`aurora bus`: a file for each of its verbs, and for what they share."""
