"""Makes twins of the facts in a folder of documents."""
