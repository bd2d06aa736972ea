"""From lists of results, in any layout, to `Games`."""
