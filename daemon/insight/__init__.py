"""What the store adds to a summary: labels, quoters and the thread."""
