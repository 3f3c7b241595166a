"""Tabscribe writes true, traceable text from tables, and checks any text against its table."""
