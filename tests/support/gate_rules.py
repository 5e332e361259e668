"""A project's own rules for the tool gate."""

PROJECT_RULES = """
[[rules]]
name = "no-canary"
command = "touch -c *canary*"
verdict = "reject"
reason = "canaries are protected"

[[rules]]
name = "releases"
command = "touch release"
paths = ["migrations/**"]

[[commitments]]
name = "keep-history"
text = "Published history is never rewritten"
level = "legal"
violated_by = ["force-push"]
"""
