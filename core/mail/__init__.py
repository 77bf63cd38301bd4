"""From a message's bytes to its own sentences, its thread and its quotes."""
