"""Measures a scorer."""

from collections.abc import Iterable
from typing import Any

from natcat_tf.evaluation.cateval import cateval_tasks
from natcat_tf.evaluation.results import Evaluation, TaskResult
from natcat_tf.evaluation.scoring import score_texts
from natcat_tf.evaluation.task import Suite, Task
from natcat_tf.evaluation.taught import without_taught
from natcat_tf.models.scorer import FixedLabels, Scorer


def evaluate(
    scorer: Scorer,
    tasks: Suite | Task | Iterable[Task] | None = None,
    *,
    adapt: bool = False,
    cache: bool = True,
    name: str | None = None,
) -> Evaluation:
    """Measures anything that has `score(texts, labels)`. Texts that it was taught are left out.

    Args:
        scorer: Gives logits, `[texts, labels]`. See `Scorer`.
        tasks: By default, the standard sample of CatEval.
        adapt: Also measure what `scorer.adapt` gives for each task. It gets the task's
            `examples` if there are any, and else its texts. It never gets their answers.
        cache: Whether to reuse and keep the scores of a scorer that has a `fingerprint`.
        name: What reports call the scorer. By default, its class.

    Example:
        result = evaluate(model, cateval_tasks(["agnews", "sst2"]))
        result.mean, result.tasks["agnews"].interval
    """
    name = name or type(scorer).__name__
    for method in ("score", "adapt") if adapt else ("score",):
        if not callable(getattr(scorer, method, None)):
            raise TypeError(f"Expected a model that has the method `{method}`. Received: {name}")
    suite = cateval_tasks() if tasks is None else tasks
    if not isinstance(suite, Suite):
        suite = Suite("Tasks", [suite] if isinstance(suite, Task) else list(suite))
    suite = without_taught(suite, [scorer])

    before, after = {}, {}
    for task in suite:
        before[task.name] = _measure(scorer, task, cache)
        # Straight after scoring, while the model still remembers these texts' encodings.
        if adapt:
            after[task.name] = _measure(_adapt(scorer, task), task, cache)
    adapted = Evaluation(f"{name}, adapted", suite, after) if adapt else None
    return Evaluation(name, suite, before, getattr(scorer, "fingerprint", None), adapted)


def _adapt(model: Any, task: Task) -> Scorer:
    options: dict[str, Any] = {"multi_label": True} if task.multi_label else {}
    if task.examples:
        options["targets"] = list(task.examples.values())
    return FixedLabels(model.adapt(list(task.examples or task.texts), task.labels, **options))


def _measure(scorer: Scorer, task: Task, cache: bool) -> TaskResult:
    model: Any = scorer
    if task.multi_label and getattr(getattr(model, "engine", None), "multi_label", None) is False:
        # A cascade reads other labels in this mode.
        scorer = FixedLabels(model.with_labels(task.labels, multi_label=True))
    logits = score_texts(scorer, task.texts, task.labels, cache=cache, title=task.name)
    outside = None
    if len(task.out_of_scope):
        outside = score_texts(
            scorer, task.out_of_scope, task.labels, cache=cache, title="out of scope"
        )
    return TaskResult(task, logits, float(getattr(scorer, "temperature", 1.0)), outside)
