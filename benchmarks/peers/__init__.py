"""The other systems. These modules run in the peers' environment."""
