"""The Flask app: each URL answers a page, an htmx fragment, JSON or XML from one view."""
