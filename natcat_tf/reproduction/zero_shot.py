"""The tables of models that exist already: Table 4's zero-shot rows, and §5.3's confusions."""

from collections.abc import Collection, Iterator, Sequence

from tabulate import tabulate

from natcat_tf import baselines
from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.classifiers.ensembles import open_ensemble
from natcat_tf.evaluation import Evaluation, evaluate
from natcat_tf.reproduction import figures
from natcat_tf.reproduction.scale import WIKI, Scale

ZOO = ("bert-natcat/1", "roberta-natcat/1", "e5-natcat/1")  # Later versions have added data.
CONFUSED_TASKS = ("agnews", "dbpedia", "yahoo")
CONFUSIONS = 4


def table4(scale: Scale, tasks: Collection[str], handles: Sequence[str]) -> str:
    """Each model, then the ensemble of those that are classifiers."""
    handles = handles or (*ZOO, f"esa:{WIKI}" if scale.dumps else "esa")
    runs = list(_evaluations(scale, tasks, handles))
    return figures.table({run.name: figures.by_task(run) for run in runs}, runs[0].suite)


def confusions(scale: Scale, tasks: Collection[str], handles: Sequence[str]) -> str:
    """Those of one model, or of the ensemble of several."""
    models = list(map(baselines.load, handles or ZOO))
    run = evaluate(open_ensemble(models), scale.tasks(tasks or CONFUSED_TASKS))
    rows = [
        [name, *confusion, result.task.gold[:, result.task.names.index(confusion[0])].sum()]
        for name, result in run.tasks.items()
        for confusion in result.confusions[:CONFUSIONS]
    ]
    header = ["Task", "Right label", "Taken for", "Texts", "Of"]
    return f"{run.suite.name}\n\n{tabulate(rows, header, 'github')}"


def _evaluations(
    scale: Scale, tasks: Collection[str], handles: Sequence[str]
) -> Iterator[Evaluation]:
    models = {handle: baselines.load(handle) for handle in handles}
    classifiers = [model for model in models.values() if isinstance(model, Classifier)]
    if len(classifiers) > 1:
        models[f"ensemble of {len(classifiers)}"] = open_ensemble(classifiers)
    suite = scale.tasks(tasks)
    return (evaluate(model, suite, name=name) for name, model in models.items())
