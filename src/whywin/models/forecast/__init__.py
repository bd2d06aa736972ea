"""Forecasts: their distributions, scoring, validation and simulation."""
