"""`natcat serve`: TF Serving's REST protocol, on the Python engines."""
