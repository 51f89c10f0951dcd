"""What algorithms are fitted on and with: the dataset, its folds, and gradient descent."""
