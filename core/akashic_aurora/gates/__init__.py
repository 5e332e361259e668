"""The gates, which judge a command or a text. They are a seat belt, and not a sandbox."""
