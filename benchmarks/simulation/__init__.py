"""Seeded runs of a team's work on texts whose true categories are known, to see whether the figures hold."""
