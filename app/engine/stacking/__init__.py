"""A second model on top of an algorithm's likelihoods, which adds what repeats and fields say."""
