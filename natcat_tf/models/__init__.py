"""The kinds of model, a module each. Start at `kind`; `registry` lists them."""
