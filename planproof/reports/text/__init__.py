"""Reports for a terminal: `check`, `plan`, `explain` and `errors`, on `trace`, `tables`, `feedback` and `style`."""
