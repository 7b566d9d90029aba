"""Table 7: GPT-2 in both forms, as it comes and fine-tuned on NatCat."""

from collections.abc import Collection

from natcat_tf import baselines
from natcat_tf.baselines.loading import FORMS
from natcat_tf.evaluation import evaluate
from natcat_tf.evaluation.cateval import GROUPS
from natcat_tf.reproduction import figures
from natcat_tf.reproduction.runs import Runs

SINGLE_LABEL = [name for name, group in GROUPS.items() if group != "multi-label"]


def table7(runs: Runs, tasks: Collection[str], train: bool) -> str:
    suite, rows = runs.scale.tasks(tasks or SINGLE_LABEL), {}
    for handle, config in FORMS.items():
        for size in ("small", "medium"):
            recipe = runs.recipe(f"paper-gpt2-{size}-{config.form}")
            title = f"{figures.backbone_name(recipe)}, {config.form}"
            if title in rows:  # The scale gave both sizes one backbone.
                continue
            source = "@".join(filter(None, (recipe.backbone.source, recipe.backbone.revision)))
            rows[title] = figures.by_task(evaluate(baselines.load(f"{handle}:{source}"), suite))
            if train:
                tuned = map(figures.by_task, runs.evaluate(recipe, suite))
                rows[f"{title}, fine-tuned"] = figures.median(tuned)
    return figures.table(rows, suite, [runs.note] if train else [])
