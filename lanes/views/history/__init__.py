"""What became of each report, and of one case, over the commits that git holds."""
