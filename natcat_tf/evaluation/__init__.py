"""Measures anything that has `score(texts, labels)`. Start at `evaluate`."""

from natcat_tf.evaluation.cateval import cateval_tasks
from natcat_tf.evaluation.intents import intent_tasks
from natcat_tf.evaluation.labelled_file import file_task
from natcat_tf.evaluation.report import write_html, write_json
from natcat_tf.evaluation.results import Evaluation, TaskResult
from natcat_tf.evaluation.runner import evaluate
from natcat_tf.evaluation.suite_folder import folder_tasks
from natcat_tf.evaluation.summary import summary_text
from natcat_tf.evaluation.task import Suite, Task
from natcat_tf.evaluation.tuning import tuning_tasks
from natcat_tf.models.scorer import FixedLabels, Scorer

__all__ = [
    "Evaluation",
    "FixedLabels",
    "Scorer",
    "Suite",
    "Task",
    "TaskResult",
    "cateval_tasks",
    "evaluate",
    "file_task",
    "folder_tasks",
    "intent_tasks",
    "summary_text",
    "tuning_tasks",
    "write_html",
    "write_json",
]
