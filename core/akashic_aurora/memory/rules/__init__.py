"""Rules: constraints in the person's own words, and the checks that stop a breach of one."""
