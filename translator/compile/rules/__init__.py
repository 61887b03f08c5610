"""Temporal rules: `instances` binds a rule's parameters, and `monitors` turns each instance into variables.

`turns` fits the user's turns in between the steps, and `idling` asks whether a rule minds steps that it does not name.
"""
