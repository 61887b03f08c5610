"""What an agent meets while it runs, and the start of its policy.

`guard` judges one call at a time, under the lock of `exclusion`. `mcp_server` offers verification to any agent as
tools. `skeleton` writes a policy to fill in, from the schemas of the agent's tools.
"""
