"""A `SenseFinder` with look-up nouns, as graph operations."""

import numpy as np
import tensorflow as tf
from keras import ops

from natcat_tf.senses.lexicon import LETTERS, Lexicon
from natcat_tf.senses.voting import NO_DOMAIN, elect
from natcat_tf.text.graph_characters import split
from natcat_tf.text.tokenizer import PAD


class GraphSenses(tf.Module):
    """Maps texts to their domains, and to their senses as padded places in `glosses`."""

    def __init__(self, lexicon: Lexicon, rule: str, limit: int) -> None:
        super().__init__()
        self.limit = limit
        domains: dict[str, int] = {"": NO_DOMAIN}
        glosses: dict[str, int] = {}
        ballots, starts = [], [0, 0]  # The empty run is for words that are not nouns.
        for places in lexicon.senses.values():
            entries = [lexicon.entries[place] for place in places]
            # First senses all stand in the one domain, so that the vote keeps every one.
            for entry in entries if rule == "pwsd" else [entries[0]._replace(domains=("",))]:
                for domain in entry.domains:
                    gloss = glosses.setdefault(entry.gloss, len(glosses))
                    ballots.append((domains.setdefault(domain, len(domains)), gloss))
            starts.append(len(ballots))
        # Arrays, since a module would wrap and search a list's every item.
        self.glosses, self.domains = (np.array(list(names), object) for names in (glosses, domains))
        self.ballots = tf.Variable(np.array(ballots, np.int32).reshape(-1, 2))
        self.starts = tf.Variable(starts, dtype=tf.int64)
        runs = {lemma: run for run, lemma in enumerate(lexicon.senses, 1)}
        forms = tf.lookup.KeyValueTensorInitializer(
            list(lexicon.lemmas), [runs[lemma] for lemma in lexicon.lemmas.values()]
        )
        self.runs = tf.lookup.StaticHashTable(forms, default_value=0)

    def __call__(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        words = split(tf.strings.lower(tf.strings.regex_replace(texts, f"[^{LETTERS}]+", " ")), " ")
        runs = self.runs.lookup(words.values)
        places = tf.ragged.range(tf.gather(self.starts, runs), tf.gather(self.starts, runs + 1))
        places = words.with_values(places).merge_dims(1, 2)
        domains, glosses = map(
            places.with_values, tf.unstack(tf.gather(self.ballots, places.values), axis=1)
        )
        winners = tf.map_fn(
            lambda row: elect(domains[row], ops),
            tf.range(tf.size(texts)),
            fn_output_signature=tf.TensorSpec([], tf.int32),
        )
        kept = domains.with_values(domains.values == tf.gather(winners, domains.value_rowids()))
        senses = tf.ragged.boolean_mask(glosses, kept).to_tensor(PAD, shape=[None, self.limit])
        return tf.gather(self.domains, winners), senses
