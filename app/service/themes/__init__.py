"""Themes: finding them in a pile, arranging them, and accepting them as categories."""
