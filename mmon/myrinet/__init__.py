"""Myricom's GM map and route files."""
