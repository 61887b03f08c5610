"""YAML, JSON and Python data, as one kind of tree whose values know where they were written.

Read `node` for the tree, then `document`, which chooses between `json_nodes` and `yaml_nodes`. `curly_quotes` undoes
what an editor did to the quotes, and `data` reads nodes as exact values.
"""
