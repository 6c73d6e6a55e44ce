"""LANai programs, boards and debug expressions."""
