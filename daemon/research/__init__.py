"""Experiments on files: corpora in, an output folder out."""
