"""The stages put together: build, gate, pin, verify, plan, lint and clean. Each returns what it found."""
