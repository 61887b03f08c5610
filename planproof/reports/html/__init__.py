"""Reports as HTML. `page` fills the templates with `cards`, whose pictures are `graph`, `timeline` and `charts`."""
