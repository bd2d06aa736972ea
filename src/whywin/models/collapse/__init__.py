"""Team collapse: players' hidden states that follow their teammates' play (Nikolaou and coauthors)."""
