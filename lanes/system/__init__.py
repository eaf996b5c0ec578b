"""The machine: files, scratch space, text, child processes and secrets."""
