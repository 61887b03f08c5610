"""How SMV and the task language are parsed: lark turns a grammar into tables (`generate`), and `driver` runs them."""
