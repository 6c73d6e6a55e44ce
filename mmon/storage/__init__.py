"""Our own dump and map files, and exports for other tools."""
