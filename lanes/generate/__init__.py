"""Makes cases: the built-in ones, twins from what a user knows, and imports of other tools' files."""
