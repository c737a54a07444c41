"""Parsing what users write: files, spellings, schemas and option values."""
