"""planproof in a browser, as a static site. It is not installed with the packages.

`build` writes the site, with the Python that `packages` gathers and the examples of `gallery`. The page is `src/`:
start at `main.ts`. Its worker calls `jobs` and `opening`, which run in the browser and call planproof.
`patterns` stands in there for a library that has no wheel.
"""
