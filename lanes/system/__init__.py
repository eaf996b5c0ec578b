"""The machine: files, scratch space, the terminal, child processes and secrets."""
