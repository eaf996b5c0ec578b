"""What a runtime's replies depend on: the part that is declared, and the part that is traced."""
