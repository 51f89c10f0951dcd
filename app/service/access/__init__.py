"""Who may call: the password, sessions and API keys."""
