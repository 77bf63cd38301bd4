"""The daemon: it follows the accounts, starts training, and says how it fares."""
