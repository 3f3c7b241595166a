"""One beam search, with constraints as small parts."""
