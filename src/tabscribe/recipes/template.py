"""The `template` recipe: the TEMPL baseline for basketball games, which learns nothing."""

from dataclasses import dataclass

from tabscribe.errors import DataError
from tabscribe.generators.template import ARCHITECTURE
from tabscribe.grounding.schema import Schema
from tabscribe.models.folder import BUNDLED, SCHEMA, ModelParts
from tabscribe.models.record_transformer_games import is_game
from tabscribe.recipes.base import Job, Trained

_LIMITS = (
    "Every text ends with the same two next opponents, which no table supports, as the published baseline's do.",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """There are none."""


def fit(job: Job[Settings]) -> Trained:
    for example in job.examples:
        if not is_game(example.table):
            raise DataError(f"{example.origin}: the template is only for basketball games. Choose another --recipe.")
    schema = job.schema or Schema.load(BUNDLED / "basketball" / SCHEMA)
    return Trained(parts=ModelParts(architecture=ARCHITECTURE, config={}, schema=schema), limits=_LIMITS)
