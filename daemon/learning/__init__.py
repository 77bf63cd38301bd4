"""Personal models: their shelf in the home, their training and their report card."""
