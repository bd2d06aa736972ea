"""How much of a season is chance, and who got lucky."""
