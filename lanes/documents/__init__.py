"""A team's documents: the values that they state, and the two editions in which some of those are changed."""
