"""From conversations to replies. Every kind of runtime is a child process that speaks JSON Lines."""
