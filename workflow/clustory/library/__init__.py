"""The workflow's stages in one process, for a notebook and for `clustory analyse`."""
