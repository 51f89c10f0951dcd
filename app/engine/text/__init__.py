"""From a text to counts of its tokens."""
