"""Files that hold a document in each row."""
