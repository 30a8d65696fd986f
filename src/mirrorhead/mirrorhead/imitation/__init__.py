"""Bayesian imitation and intent, after Shon et al. (2004)."""
