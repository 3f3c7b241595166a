"""The schema's other names for things."""

from collections import Counter
from collections.abc import Mapping

from tabscribe.values import field_key


class Aliases:
    """A table may spell a name as the schema does, or as any alias that belongs to that name alone."""

    def __init__(self, aliases: Mapping[str, tuple[str, ...]]) -> None:
        families = [(name, *others) for name, others in aliases.items()]
        uses = Counter(key for family in families for key in set(map(field_key, family)))
        self._families = {
            field_key(name): family for family in families for name in family if uses[field_key(name)] == 1
        }
        self._families |= {field_key(family[0]): family for family in families}

    def of(self, name: str) -> tuple[str, ...]:
        """All the names of what `name` names, if the schema knows it."""
        return self._families.get(field_key(name), ()) if self._families else ()
