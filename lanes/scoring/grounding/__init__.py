"""Holds a reply against its grounds: what it invents, what it cites, what they support, and what was retrieved."""
