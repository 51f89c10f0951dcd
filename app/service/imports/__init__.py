"""Taking files and lists of documents in."""
