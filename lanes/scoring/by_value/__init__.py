"""Grades a reply about a team's documents by the values that it gives, and not by its wording."""
