import os
import subprocess
import sys

from click.testing import CliRunner

from natcat_tf.cli import table_job
from natcat_tf.cli.main import COMMANDS, main


def natcat(*arguments, before=""):
    """Runs the command in a new process, with TensorFlow's log level unset."""
    script = f"{before}\nfrom natcat_tf.cli.main import main\nmain()"
    env = {name: value for name, value in os.environ.items() if name != "TF_CPP_MIN_LOG_LEVEL"}
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_help_lists_every_command_without_tensorflow():
    result = natcat("--help", before="import sys; sys.modules['tensorflow'] = None")
    assert (result.returncode, result.stderr) == (0, "")
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS)


def test_standard_error_has_no_log_and_stays_open_for_native_code(tiny_model_dir):
    last_words = "import atexit, os; atexit.register(os.write, 2, b'native')"
    result = natcat("classify", "Oil", "-l", "sports", "-m", tiny_model_dir, before=last_words)
    assert result.stderr == "1 row:\n   1  sports\nnative"
    assert result.stdout.splitlines()[1].startswith("Oil\tsports\t")


def test_a_missing_library_names_a_pip_command(monkeypatch):
    monkeypatch.setattr(table_job, "run", lambda *_, **__: __import__("not_installed"))
    result = CliRunner().invoke(main, ["tag", "Oil rises"])
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert "not_installed" in result.stderr and 'pip install "natcat-tf[all]"' in result.stderr
