"""Words as a base model's symbols. This goes one way only: what a text says is never read back from symbols."""

import unicodedata
import zlib
from functools import lru_cache

from tokenizers import Tokenizer

Symbols = tuple[int, ...]

_SPACE = "▁"
_LONGEST = 10  # symbols of one word; a web address needs no more to be told from the others
_LOOKALIKES = str.maketrans("’‘“”`×łŁđĐøØıæÆ{}<\\~^", "''\"\"'xlLdDoOieE()(/--")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Speller:
    def __init__(self, tokenizer_json: str) -> None:
        self.tokenizer_json = tokenizer_json
        tokenizer = Tokenizer.from_str(tokenizer_json)
        self._model, self._unknown = tokenizer.model, tokenizer.token_to_id("<unk>")
        self.n_symbols = tokenizer.get_vocab_size()
        self.spell = lru_cache(maxsize=65536)(self._spell)

    def _spell(self, word: str, joins_left: bool = False) -> Symbols:
        """A word with letters that the tokeniser lacks loses its accents, or else gets a stand-in."""
        plain = unicodedata.normalize("NFKC", word[: 8 * _LONGEST]).translate(_LOOKALIKES)
        bare = "".join(char for char in unicodedata.normalize("NFD", plain) if not unicodedata.combining(char))
        for form in (plain, bare):
            symbols = self._symbols(form if joins_left else _SPACE + form)
            if form.strip() and self._unknown not in symbols:
                return symbols if len(symbols) <= _LONGEST else symbols[:3] + self.stand_in(word)
        return self.stand_in(word)

    def stand_in(self, text: str) -> Symbols:
        """A made-up name such as "Kalomi", which the model copies as readily as a real one."""
        number, n = zlib.crc32(text.encode(errors="replace")), len(_SYLLABLES)
        return self._symbols(_SPACE + "".join(_SYLLABLES[number // n**place % n] for place in range(3)).title())

    def _symbols(self, text: str) -> Symbols:
        return tuple(token.id for token in self._model.tokenize(text))
