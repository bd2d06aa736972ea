"""From play-by-play or a plain table to `Performances`: how well each player did in each window."""
