"""Exact inference in hidden Markov chains, many sequences at a time."""
