"""Team ratings: the response families, the mixed model and the dynamic model."""
