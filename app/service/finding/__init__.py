"""Finding one category in a pile: the likeliest texts first, and how many may have been missed."""
