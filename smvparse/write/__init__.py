"""A model as SMV text: `notation` writes expressions and formulas, and `printer` lays out the module."""
