"""What a person is told about a model: its report, doubtful labels, and what to label next."""
