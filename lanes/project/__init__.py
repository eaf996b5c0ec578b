"""What the user set up: the configuration, the lanes under cases/, and what a command selects from them."""
