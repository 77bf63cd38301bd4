"""What came since a given time, by thread."""
