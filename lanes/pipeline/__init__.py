"""The stages put together: build, gate, pin, verify, plan and lint."""
