"""The ways in: command line, pytest plugin, language server and Jupyter magic."""
