"""What both kinds of export do with a row: read its text, and name its best label."""

import tensorflow as tf

from natcat_tf.models.decision import Decision
from natcat_tf.text.graph_wording import first_characters
from natcat_tf.text.graph_wording import plain_text
from natcat_tf.text.windows import MAX_TEXT_TOKENS
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS

Outputs = dict[str, tf.Tensor]


def read_texts(tokenizer: tf.Module, texts: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
    """Each text's ids, and whether the model will leave its end unread."""
    kept, was_longer = first_characters(texts, MAX_TEXT_CHARACTERS)
    ids = tokenizer(plain_text(kept))
    return ids, was_longer | (ids.row_lengths() > MAX_TEXT_TOKENS)


def best_label(decision: Decision, best_names: tf.Tensor) -> Outputs:
    passes = tf.gather(decision.passes, decision.best, batch_dims=1)
    return {
        "label": tf.where(passes, best_names, ""),
        "score": tf.gather(decision.scores, decision.best, batch_dims=1),
    }
