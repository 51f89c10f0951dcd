"""Results: how a sorted file or the pile divides among the categories, and the texts behind each share."""
