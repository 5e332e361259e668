"""Reading text: the words of a query, and the lines of an error that matter."""
