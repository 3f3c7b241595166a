"""What to train and how: one module a recipe, the run around them, and the papers' studies."""

WRITING_RECIPES = ("grounded", "pretrained", "record-transformer", "structural", "template")
RECIPES = (*WRITING_RECIPES, "extractor")
