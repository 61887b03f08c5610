"""A plan as people and LLMs write it, in plain text or Markdown, to its steps.

`lines` takes the marks off each line, `numbering` holds the numbers to the order of the lines, and `reader` decides
which lines are steps. What the other lines may say is in `translator.reading.prose`. `steps` then reads one step's
action, and `arguments` matches the rest to its parameters.
"""
