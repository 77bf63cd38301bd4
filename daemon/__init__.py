"""All that touches the world: mailboxes, the store, the home folder and Thunderbird."""
