"""Algorithms on fabrics: matching, comparing, routing, layout and generated networks."""
