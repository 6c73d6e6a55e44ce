"""The things that mmon talks about, free of any file format."""
