"""`natcat ui`: a page on which to sort a file, with no code."""
