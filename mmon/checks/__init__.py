"""Findings about a network's health."""
