"""Small programs that start, time or watch the one being measured."""
