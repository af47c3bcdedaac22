"""What the stages hand to each other: frozen dataclasses of arrays and plain values.

A job can read one without loading the code that made it.
"""
