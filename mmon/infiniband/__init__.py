"""What the InfiniBand tools print."""
