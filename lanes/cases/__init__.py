"""From a file as someone saved it to valid cases."""
