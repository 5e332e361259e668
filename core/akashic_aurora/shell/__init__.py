"""Reading shell commands: one parser, and what is built on it."""
