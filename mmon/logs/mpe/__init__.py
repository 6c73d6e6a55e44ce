"""The CLOG2 traces that MPE writes."""
