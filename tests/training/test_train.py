import shutil

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from natcat_tf import evaluation, zoo
from natcat_tf.cli.main import main
from natcat_tf.evaluation.results import TaskResult
from natcat_tf.models.decision import BLANK_LOGIT
from natcat_tf.training import recipe as recipes
from natcat_tf.training.calibration import fit_calibration
from natcat_tf.training.recipe import read_recipe
from natcat_tf.training.run import train


def accuracy(model, rows):
    texts, answers = zip(*rows, strict=True)
    labels = [p.label for p in model.classify(texts, sorted(set(answers)))]
    return np.mean(np.array(labels) == answers)


@pytest.mark.parametrize(
    ("kind", "family", "settings"),
    [
        ("dual", "bert", {"softmax_loss": 1, "dropout": 0.05}),
        pytest.param("dual", "xlm-roberta", {"softmax_loss": 1}, marks=pytest.mark.slow),
        ("one_pass", "roberta", {"softmax_loss": 1, "lora_rank": 0, "learning_rate": 0.005}),
        ("pair", "bert", {"softmax_loss": 1, "lora_rank": 0, "learning_rate": 0.005}),
    ],
)
def test_a_users_file_trains_a_model_that_loads_and_has_learnt(
    write_recipe, tmp_path, labelled, kind, family, settings
):
    path = write_recipe(kind, family, data="texts = 2400", **settings)
    result = CliRunner().invoke(main, ["train", str(path), "-o", str(tmp_path / "model")])
    assert result.exit_code == 0, result.output
    assert "CPU:0" in result.stderr
    assert list((tmp_path / "model.run" / "logs").glob("events.*"))
    model = zoo.load(tmp_path / "model")
    assert accuracy(model, labelled(100, seed=1)) > 0.85
    assert model.stored.manifest.training_data == ("texts.csv",)
    if kind == "dual":
        assert next(iter(model.tag("the football team won the match"))) == "sports"


def test_a_student_learns_what_its_teacher_knows(write_recipe, tmp_path, labelled):
    train(read_recipe(write_recipe(data="texts = 1600", softmax_loss=1)), tmp_path / "teacher")
    rows = (tmp_path / "texts.csv").read_text().splitlines()
    texts, answers = zip(*(row.split(",") for row in rows[1:]), strict=True)
    wrong = [f"{text},{answer}" for text, answer in zip(texts, answers[::-1], strict=True)]
    (tmp_path / "texts.csv").write_text("\n".join([rows[0], *wrong]))
    taught = {"teacher": str(tmp_path / "teacher"), "teacher_weight": 1.0, "softmax_loss": 1}
    train(read_recipe(write_recipe(data="texts = 1600", **taught)), tmp_path / "student")
    assert accuracy(zoo.load(tmp_path / "student"), labelled(100, seed=1)) > 0.85


def test_a_checkpoint_never_continues_another_run(write_recipe, tmp_path):
    train(read_recipe(write_recipe()), tmp_path / "model")
    with pytest.raises(ValueError, match="another recipe"):
        train(read_recipe(write_recipe(seed=2)), tmp_path / "model")
    with (tmp_path / "texts.csv").open("a") as file:
        file.write("one more match,sports\n")
    with pytest.raises(ValueError, match="other data"):
        train(read_recipe(write_recipe()), tmp_path / "model")


def test_a_run_never_replaces_a_model_that_it_did_not_train(write_recipe, tmp_path, tiny_model_dir):
    shutil.copytree(tiny_model_dir, tmp_path / "model")
    with pytest.raises(FileExistsError, match="new folder"):
        train(read_recipe(write_recipe()), tmp_path / "model")
    assert zoo.load(tmp_path / "model").stored.manifest.name == tiny_model_dir.name


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("batch_size", "batchsize"), "batchsize"),
        (("0.01", "-1.0"), "learning_rate"),
        (('"texts.csv"', '"absent.csv"'), "absent.csv"),
        (('file = "texts.csv"', ""), "`dataset` or `file`"),
        (("[training]", "labels = 'tones'\n[training]"), "teacher"),
        (("batch_size = 8", "batch_size = 8\naccumulation = 3"), "divides by 3"),
    ],
)
def test_a_bad_recipe_gets_one_line_that_names_the_cause(write_recipe, tmp_path, change, cause):
    path = write_recipe()
    path.write_text(path.read_text().replace(*change))
    result = CliRunner().invoke(main, ["train", str(path), "-o", str(tmp_path / "model")])
    assert result.exit_code == 1
    assert cause in result.stderr.splitlines()[-1]
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("path", sorted(recipes.BUILT_IN.glob("paper-*")), ids=lambda p: p.stem)
def test_the_papers_recipes_train_every_weight(path):
    recipe = read_recipe(path.stem)
    training = recipe.training
    assert (recipe.name, training.lora_rank, training.learning_rate) == (path.stem, 0, 2e-5)


@pytest.mark.parametrize(
    "path", sorted(recipes.BUILT_IN.glob("paper-*bert*")), ids=lambda p: p.stem
)
def test_the_papers_recipes_have_the_papers_settings(path):
    recipe = read_recipe(path.stem)
    (data,), training = recipe.data, recipe.training
    assert (recipe.network.layout, training.warmup, training.negatives) == ("pair", 0.1, 7)
    assert (data.max_tokens, data.texts) == (128, 300_000 if "all" in path.stem else 100_000)


@pytest.mark.parametrize("name", [*zoo.list_models(), "e5-natcat/1"])
def test_a_zoo_models_recipe_describes_it(name):
    from natcat_tf.zoo.handles import resolve

    recipe, manifest = read_recipe(name), resolve(name).manifest
    assert (recipe.name, recipe.network) == (manifest.name, manifest.network)
    assert msgspec.structs.astuple(recipe.backbone) == (
        manifest.backbone.repository,
        manifest.backbone.revision,
    )
    inherited = resolve(recipe.start).manifest.training_data if recipe.start else ()
    assert {*inherited, *(data.public_name for data in recipe.data)} == set(manifest.training_data)


def test_calibration_recovers_the_probabilities_that_made_the_answers():
    random = np.random.default_rng(0)
    texts, labels = ["text"] * 20_000, list("abcd")
    logits = random.normal(0, 2, (len(texts), 4))
    chosen = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    single = evaluation.Task("single", texts, labels, np.eye(4)[chosen])
    fitted = fit_calibration([TaskResult(single, 3 * logits + 5)])
    assert 3 * fitted.slope / fitted.temperature == pytest.approx(1, rel=0.1)
    independent = 1 / (1 + np.exp(-fitted.slope * (3 * logits + 5) - fitted.bias))
    right, wrong = independent[single.gold].mean(), independent[~single.gold].mean()
    assert 0.4 * right + 0.6 * wrong == pytest.approx(0.4, abs=0.005)


def test_a_right_label_passes_as_often_among_many_labels_as_among_two():
    random = np.random.default_rng(0)
    for count in (2, 60):
        gold = np.eye(count, dtype=bool)[random.integers(count, size=5_000)]
        task = evaluation.Task("task", ["text"] * len(gold), list(map(str, range(count))), gold)
        logits = random.normal(2 * gold - 7)
        logits[:5] = BLANK_LOGIT  # Junk texts must not sway it.
        fitted = fit_calibration([TaskResult(task, logits)])
        passes = fitted.slope * logits + fitted.bias > 0
        assert passes[gold].mean() == pytest.approx(0.79, abs=0.02)
        assert passes[~gold].mean() == pytest.approx(0.115, abs=0.02)
