"""Read-only sources of mail."""
