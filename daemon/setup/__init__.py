"""Getting a machine ready: Thunderbird's profiles, the service, and a check of each link."""
