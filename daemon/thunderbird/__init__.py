"""The link to Thunderbird: the native-messaging bridge, and its installation."""
