"""Pure logic: no network, no database and no home folder."""
