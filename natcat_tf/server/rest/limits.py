"""How much a caller may ask."""

from natcat_tf.server.replies import MEGABYTE

MAX_BODY_BYTES = 16 * MEGABYTE
MAX_ROWS = 1_024
MAX_SCORES = 2_000_000  # In one reply, so a model with very many labels takes fewer rows.
MAX_LABELS = 1_000
MAX_LABELS_CHARACTERS = 200_000
MAX_WAITING_ROWS = 1_024
MAX_WAITING_CHARACTERS = 64_000_000
