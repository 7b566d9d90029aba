"""Intent detection on CLINC150 (Larson et al., 2019): many labels, and queries that fit none."""

from collections import defaultdict

from natcat_tf.evaluation.cateval import Source, first_by_hash
from natcat_tf.evaluation.task import Suite, Task, text_hash
from natcat_tf.evaluation.tuning import ReservedTexts, read_tuning_file

TUNING_TEXTS_A_LABEL = 8


def intent_tasks(
    *, shots: int = 8, seed: int = 0, tuning: bool = False, source: Source = None
) -> Suite:
    """One task of 150 labels, with out-of-scope queries and with examples for `adapt`.

    Args:
        shots: Examples a label, from the train file.
        seed: Which examples.
        tuning: Give the version to make choices on: other rows of the train file, and the
            half of the out-of-scope queries that is never reported.
        source: A folder of data files; by default `NATCAT_DATA`.
    """
    if shots < 1:
        raise ValueError(f"Expected at least one example a label. Received: {shots}")
    test = read_tuning_file("clinc150.csv", source)
    reserved = ReservedTexts(row["text"] for row in test)
    by_label = defaultdict(list)
    for row in reserved.drop_from(read_tuning_file("clinc150-train.csv", source)):
        by_label[row["label"]].append(row)

    examples, unused = {}, []
    for label, rows in by_label.items():
        rows.sort(key=lambda row: text_hash(f"{seed} {row['text']}"))
        examples.update({row["text"]: label for row in rows[:shots]})
        unused += rows[shots : shots + TUNING_TEXTS_A_LABEL]

    outside = sorted((row["text"] for row in test if not row["label"]), key=text_hash)
    half = len(outside) // 2
    rows = unused if tuning else [row for row in test if row["label"]]
    rows = first_by_hash(rows, len(rows))
    task = Task.from_answers(
        "clinc150",
        [row["text"] for row in rows],
        sorted(by_label),
        [row["label"] for row in rows],
        out_of_scope=outside[:half] if tuning else outside[half:],
        examples=examples,
    )
    title = f"Intents{' (tuning)' if tuning else ''}, adapted with {shots} examples a label"
    return Suite(title, [task], mean_name=None)
