"""`lanes review`: which replies a person should look at next, and what their verdicts have settled."""
