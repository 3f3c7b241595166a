"""One module an architecture, over shared layers; and the model folder."""
