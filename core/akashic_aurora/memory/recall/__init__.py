"""Finding the lessons for a failure, a command, a task or a query."""
