"""A task in its own words: `phrasing` for one fact, condition or step, and `describe` for the whole of it."""
