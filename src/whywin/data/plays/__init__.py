"""Basketball play-by-play, from each provider's layout to one table with lineups."""
