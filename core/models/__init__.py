"""Models that rank a message's sentences."""
