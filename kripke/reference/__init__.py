"""The reference checker: it lists a small model's states, and shares no code with the encoder that it checks."""
