"""The distributions of the chapter. Import them from `numeric`."""
