"""The canonical evidence under results/: reports, summaries and pins."""
