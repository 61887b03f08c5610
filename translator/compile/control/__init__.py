"""Which step comes next: `sequencers`, and for a partial order its `dependencies`."""
