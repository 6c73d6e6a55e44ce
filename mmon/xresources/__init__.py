"""X resources: where they are found, how they match, and what they mean for mmon's look."""
