"""From scores to answers: likelihoods, the categories given, and the verdict."""
