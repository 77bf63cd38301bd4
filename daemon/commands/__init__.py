"""The commands, by topic. Each imports its work when it runs, so that all start quickly."""
