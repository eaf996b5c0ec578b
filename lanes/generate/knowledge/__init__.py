"""`lanes generate`: twins made from a user's own facts or lexicon packs."""
