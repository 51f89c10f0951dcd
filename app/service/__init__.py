"""What Sortwell does, for any interface. Nothing here knows HTTP."""
