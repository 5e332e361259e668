"""What every verb is made with: the table, the context and the arguments."""
