"""A simulated Myrinet that writes into a board's memory."""
