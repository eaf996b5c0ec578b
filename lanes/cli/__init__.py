"""The edge: what each task and command does, and all printing."""
