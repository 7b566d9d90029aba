"""What every room needs of the machine: caches, files, progress and optional libraries."""
