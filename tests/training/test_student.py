import numpy as np
import pandas as pd
import pytest

from natcat_tf import zoo
from natcat_tf.training.recipe import read_recipe
from natcat_tf.training.run import train

LABELS = ["sports", "business", "science", "film"]


def student_recipe(write_recipe, teacher, layers=1, student=""):
    path = write_recipe(teacher=str(teacher), lora_rank=0, learning_rate=0.01, batch_size=16)
    network = f'{{ kind = "student", layers = {layers}, scale = 20.0 }}\nepochs = 10'
    text = path.read_text().replace('{ kind = "dual_encoder", scale = 10.0 }', network)
    path.write_text(f"{text}\n[student]\n{student}")
    return read_recipe(path)


def test_a_student_learns_its_teachers_logits(write_recipe, tiny_model_dir, labelled, tmp_path):
    table = pd.DataFrame(labelled(960), columns=["text", "category"])
    table.to_csv(tmp_path / "texts.csv", index=False)
    train(student_recipe(write_recipe, tiny_model_dir), tmp_path / "student")
    student, teacher = zoo.load(tmp_path / "student"), zoo.load(tiny_model_dir)
    unseen = [text for text, _ in labelled(60, seed=5)]
    # A student learns centred vectors, so neither a label's own bias nor a text's.
    centred = []
    for logits in (model.score(unseen, LABELS) for model in (student, teacher)):
        logits = logits - logits.mean(axis=0)
        centred.append((logits - logits.mean(axis=1, keepdims=True)).ravel())
    assert np.corrcoef(*centred)[0, 1] > 0.85  # Before its first step it has 0.27.
    assert student.stored.manifest.precision == "int8"
    assert set(student.tag("oil", top_k=20)) == set(teacher.tag("oil", top_k=20))
    stored = student.stored.arrays("weights.safetensors")
    assert not [name for name in stored if "token_embedding" in name or "layer_1" in name]


def test_a_student_cannot_have_more_layers_than_its_backbone(
    write_recipe, tiny_model_dir, tmp_path
):
    with pytest.raises(ValueError, match="at most 2 layers"):
        train(student_recipe(write_recipe, tiny_model_dir, layers=3), tmp_path / "student")


def test_remarks_have_their_gaps_filled(tiny_model, real_data, monkeypatch):
    from natcat_tf.senses import load_wordnet
    from natcat_tf.training.remarks import remarks
    from natcat_tf.training.teacher import Teacher

    monkeypatch.setenv("NATCAT_DATA", str(real_data))
    model, wordnet = tiny_model("dual", "bert"), load_wordnet()
    names = ["good.a.01", "bad.a.01", "well.r.01", "love.v.01", "beauty.n.01", "dog.n.01"]
    few = type("Few", (), {"all_synsets": lambda: map(wordnet.synset, names)})
    texts = remarks(500, few, Teacher(lambda: model.engine.runtime, model.calibration, "tiny"), 1)
    assert len(set(texts)) > 300 and not any("{" in text for text in texts)
    assert any("is bad" in text for text in texts)
