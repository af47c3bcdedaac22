"""The steps that take more than one call. A rule's script and `analyse` both call them.

Each takes records and typed settings, and returns a record.
"""
