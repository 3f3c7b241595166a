"""Linking texts to tables: the schema, the aligner and the checker."""
