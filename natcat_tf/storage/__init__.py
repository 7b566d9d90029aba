"""What is kept on disk: the saved format, its migrations, the zoo's folders and the Hub."""
