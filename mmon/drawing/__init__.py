"""The map as geometry and colours, without Qt."""
