"""A reader for each tabular format. Each gives a `Table`."""
