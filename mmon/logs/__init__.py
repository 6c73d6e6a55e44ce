"""The logs of communication libraries, and what they say went wrong."""
