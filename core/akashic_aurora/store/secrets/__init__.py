"""Where secrets stand in a text: by their shape, their name, or their place in a command.

Each finder yields (start, end) offsets, and does work in proportion to the length of the text.
"""
