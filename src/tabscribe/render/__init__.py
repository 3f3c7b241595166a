"""Results as terminal text or HTML. Every function is pure, and users' text comes out as text."""
