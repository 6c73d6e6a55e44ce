"""Getting bytes and text in and out safely."""
