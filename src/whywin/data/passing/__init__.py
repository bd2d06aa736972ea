"""Files to the table of possessions, and to pass counts."""
