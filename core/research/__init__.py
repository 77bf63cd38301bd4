"""The two papers: their training, their measures and their tables."""
