"""What a reader wants beside a summary: asks, answers and the gist of a thread."""
