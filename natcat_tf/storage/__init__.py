"""What is kept on disk: the manifest, the saved folder, and SavedModel exports."""
