"""Taking back what one change did, and nothing that came after it."""
