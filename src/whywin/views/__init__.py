"""Results to terminal tables, CSV, JSON, charts and the report."""
