"""Lays out the page's history: a chart for each metric over the commits."""
