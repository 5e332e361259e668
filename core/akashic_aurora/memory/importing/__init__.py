"""`import`: lessons from JSON, YAML and Markdown files."""
