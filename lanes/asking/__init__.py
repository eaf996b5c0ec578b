"""From requests to replies: a store of those at hand, an asker of the rest, and a guard of the runtime's version."""
