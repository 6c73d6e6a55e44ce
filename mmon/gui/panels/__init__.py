"""The panels that dock round the map."""
