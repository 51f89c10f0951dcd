"""Files that are one document each: text, HTML, mail, PDF, Word and pictures."""
