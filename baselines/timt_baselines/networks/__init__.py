"""Bare networks: tensors in, tensors out. Sizes in docstrings are named by their meaning."""
