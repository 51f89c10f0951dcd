"""Words and sentence embeddings, blended."""
