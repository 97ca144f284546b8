"""The immutable value classes that the API accepts and returns."""
