"""Finding the few texts of one category: the order of reading, and when to stop."""
