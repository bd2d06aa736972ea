"""The report: every analysis that the files support, on one page."""
