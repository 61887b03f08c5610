"""Temporal rules: `instances` binds a rule's parameters, and `monitors` turns each instance into variables."""
