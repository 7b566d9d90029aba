"""Pretrained networks, a module for each family. `registry` lists them."""
