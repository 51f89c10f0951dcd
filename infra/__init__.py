"""Building Sortwell for AWS Lambda, and deploying it."""
