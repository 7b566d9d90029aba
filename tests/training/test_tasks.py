import json
import random
from pathlib import Path

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from natcat_tf import zoo
from natcat_tf.storage.arrays import decode_arrays, encode_arrays, rounded
from natcat_tf.text.tokenizer import PAD
from natcat_tf.training.batch import IGNORED, UNTAUGHT
from natcat_tf.training.loss import imitation_losses
from natcat_tf.training.narrowing import narrow
from natcat_tf.training.questions import draw_question, draw_style
from natcat_tf.training.recipe import Data, Training, read_recipe
from natcat_tf.training.run import train
from natcat_tf.training.sampling import Sampler
from natcat_tf.training.task_corpus import TaskCorpus
from natcat_tf.training.tasks import Task, read_pairs, read_written

WRITTEN = """\
# notes to a campsite
= showers | Washing_Facilities | about the shower block
runs cold
= home & garden
two\\nlines

& home & garden & showers
both
&
&nbsp;neither
# a question
= urgent
now!
"""
SHIPPED = Path(__file__).parents[2] / "data" / "written"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_reads_the_written_format(tmp_path, encoding, newline):
    (tmp_path / "notes.txt").write_text(WRITTEN, encoding, newline=newline)
    assert read_written(tmp_path) == [
        Task(
            [("showers", "washing facilities", "about the shower block"), ("home & garden",)],
            ["runs cold", "two lines", "both", "&nbsp;neither"],
            [{0}, {1}, {0, 1}, set()],
        ),
        Task([("urgent",)], ["now!"], [{0}]),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# a\ntext", "before .*line 2"),
        (b"# a\n= x\n& x & y\ntext", "line 3. Received: 'y'"),
        (b"= x\n", "Received: none"),
        (b"= x\ncaf\xe9", "UTF-8"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "notes.txt").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_written(tmp_path / "notes.txt")


def test_the_projects_tasks_are_many_and_varied():
    tasks = read_written(SHIPPED)
    assert sum(len(task.texts) for task in tasks) >= 30_000
    assert len({label[0] for task in tasks for label in task.labels}) >= 4_000
    assert read_written(SHIPPED / "languages")


def test_reads_entailments_and_translations(tmp_path):
    def read(*rows):
        (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return read_pairs(tmp_path / "pairs.jsonl")

    assert read(
        {"premise": "It pours", "hypothesis": "It is dry.", "label": "contradiction"},
        {"premise": "It pours", "hypothesis": "It is wet.", "label": "entailment"},
    ) == [Task([("it is dry",), ("it is wet",)], ["It pours"], [{1}])]
    assert read({"en": "yes", "de": "ja", "fr": "oui"}) == [
        Task([], ["ja", "oui"], [set(), set()], "yes")
    ]
    with pytest.raises(ValueError, match="premise"):
        read({"text": "yes"})


NAMES = ["oil", "bank", "team", "match", "coach", "chip"]
SORTING = Task([(name,) for name in NAMES], NAMES, [frozenset([i]) for i in range(6)])


def test_every_way_of_asking_has_one_right_answer_and_it_is_true():
    rng, seen = random.Random(0), set()
    for _ in range(300):
        options = draw_question(SORTING, draw_style(rng), rng)
        for name, own in zip(NAMES, SORTING.fits, strict=True):
            (right,) = (option for option in options if option.fits(own))
            naming = [o for o in options if name in o.words.replace(",", "").split()]
            assert right.negated or right in naming
            assert not (right.negated and naming and right in naming)
        seen |= {(option.negated, len(option.labels) > 1) for option in options}
    assert len(seen) == 4  # Plain, joined, negated and a catch-all.


def test_another_tasks_labels_are_ignored_but_for_strangers():
    moods = Task([("glad",), ("sad",)], ["yay", "oh no"], [frozenset([0]), frozenset([1])])
    corpus = TaskCorpus(Data(tasks="x"), [SORTING, moods])
    labels, targets = corpus.labels_for([0, 6], 0, random.Random(1))
    assert ((targets != IGNORED).sum(axis=0) == 1).all()
    assert [labels[column] for column in targets.argmax(axis=1)] == ["oil", "glad"]
    labels, targets = corpus.labels_for([0, 6], 6, random.Random(1))
    assert targets[0, labels.index("oil")] == 1
    assert targets[1, labels.index("oil")] == 0


def test_a_scorer_keeps_each_texts_right_label_and_the_teachers_choice():
    targets = np.zeros((20, 30), np.float32)
    targets[:, 5], targets[:, 20:] = 1, IGNORED
    taught = np.where(np.arange(30) == 25, 50, -50).astype(np.float32) + 0 * targets
    columns, kept, _ = narrow(targets, taught, 6, False, np.random.default_rng(0))
    assert kept[columns == 5].tolist() == [1] * 20
    assert kept[columns == 25].tolist() == [IGNORED] * 20

    alone = np.full((1, 3), UNTAUGHT, np.float32)
    columns, kept, _ = narrow(np.array([[IGNORED, 1, 0]]), alone, 6, False, np.random.default_rng())
    assert (columns.tolist(), kept.tolist()) == ([[1, 2, -1]], [[1, 0, IGNORED]])


def test_a_teacher_reads_the_original_of_a_translation(tiny_model):
    read = []

    def teach(texts, max_tokens, labels):
        read.extend(texts)
        return np.zeros((len(texts), len(labels)))

    pairs = TaskCorpus(Data(pairs="x"), [Task([], ["film"], [frozenset()], "news")])
    sorting = TaskCorpus(Data(tasks="x"), [SORTING])
    foreign = TaskCorpus(Data(tasks="x", taught=False), [SORTING._replace(texts=["bug"] * 6)])
    network = tiny_model("one_pass", "bert").engine.network
    sampler = Sampler([pairs, sorting, foreign], network, Training(batch_size=6), teach=teach)
    for step, (corpus, _) in enumerate(sampler.plan):
        batch = sampler.batch_at(step)
        unused = (batch.label_ids == PAD).all(axis=2)
        assert ((batch.taught == UNTAUGHT) == (unused | (corpus is foreign))).all()
        assert (batch.targets[unused] == IGNORED).all()
    assert set(read) == {"news", *NAMES}


def test_imitation_is_squared_error_and_divergence_over_what_was_taught():
    logits, taught = np.random.default_rng(0).normal(size=(2, 1, 4)).astype(np.float32)
    errors = logits - taught
    divergence = (softmax(taught) * (log_softmax(taught) - log_softmax(logits))).sum()
    wider = np.append(logits, [[9]], axis=1), np.append(taught, [[UNTAUGHT]], axis=1)
    (loss,) = imitation_losses(*(array.astype(np.float32) for array in wider)).numpy()
    assert loss == pytest.approx(errors.var() + 0.3 * errors.mean() ** 2 + 4 * divergence, rel=1e-4)
    assert float(imitation_losses(logits, np.full_like(logits, UNTAUGHT))[0]) == 0


@pytest.mark.parametrize(("rounding", "error"), [("float16", 1e-3), ("int8", 1 / 250)])
def test_rounded_weights_come_back_close_and_are_smaller(rounding, error):
    kernel = np.random.default_rng(0).normal(size=(256, 4, 8)).astype(np.float32)
    weights = {"backbone.kernel": kernel, "backbone.bias": kernel[0, 0], "head.map": kernel[0]}
    content = encode_arrays(rounded(weights, rounding))
    back = decode_arrays(content, "file")
    assert back.keys() == weights.keys()
    assert np.abs(back["backbone.kernel"] - kernel).max() < error * np.abs(kernel).max()
    assert all((back[name] == weights[name]).all() for name in ("backbone.bias", "head.map"))
    assert len(content) < {"float16": 0.55, "int8": 0.3}[rounding] * kernel.nbytes


def test_tasks_teach_a_dual_encoder_which_teaches_a_scorer(write_recipe, labelled, tmp_path):
    lines = [
        line
        for name in ("sports", "business", "science", "film")
        for line in [f"= {name}", *(text for text, own in labelled(96) if own == name)]
    ]
    (tmp_path / "tasks.txt").write_text("\n".join(lines))
    texts, answers = zip(*labelled(80, seed=1), strict=True)

    def accuracy_of(kind, **training):
        path = write_recipe(kind, data="texts = 1920", batch_size=16, **training)
        recipe = path.read_text().replace('file = "texts.csv"', 'tasks = "tasks.txt"')
        path.write_text(f'weights = "float16"\n{recipe}')
        train(read_recipe(path), tmp_path / kind)
        guesses = zoo.load(tmp_path / kind).classify(texts, sorted(set(answers)))
        return np.mean([guess.label == own for guess, own in zip(guesses, answers, strict=True)])

    assert accuracy_of("dual", softmax_loss=1) > 0.9
    # With no loss on the answers, all that it knows comes from the teacher.
    teacher = str(tmp_path / "dual")
    assert accuracy_of("one_pass", binary_loss=0, imitation=1, teacher=teacher) > 0.8


def test_a_large_task_gives_batches_of_several_labels():
    fits = [frozenset([row // 50]) for row in range(100)]
    corpus = TaskCorpus(Data(tasks="tasks"), [Task([("a",), ("b",)], ["text"] * 100, fits)])
    batches = corpus.batches(20, random.Random(0), [5] * 100)
    assert [len({fits[row] for row in rows}) for rows in batches] == [2] * 5
