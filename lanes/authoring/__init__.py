"""Makes cases."""
