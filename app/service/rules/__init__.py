"""Rules: matching them, holding them against the examples, and changing them."""
