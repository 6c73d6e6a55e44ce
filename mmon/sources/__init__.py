"""Everything that yields snapshots, and opening any of it by content."""
