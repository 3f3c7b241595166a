"""The papers' experiments. A study is a module with `run(study: Study) -> list[Section]`."""

STUDIES = {"record-transformer": "rotowire", "structural": "structural"}  # the paper's recipe -> the study's module
