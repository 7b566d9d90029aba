import pytest
import tensorflow_datasets as tfds
from click.testing import CliRunner
from tiny_gpt2 import write_gpt2

from natcat_tf.cli.main import main
from natcat_tf.runtime import opening

TOPICS = {"sports": "the team won", "business": "oil prices rise", "science": "a computer chip"}
SCALE = """
[{experiment}]
seeds = [1]
share = 0.00008
training = {{ lora_rank = 2, learning_rate = 0.01, batch_size = 4 }}
recipe = {{ epochs = 1, backbone = {{ source = "{backbone}" }} {network} }}
"""
ONE_PASS = ', network = { kind = "binary_scorer" }'


def sample_files():
    negatives = "\t".join(f"wrong {number}" for number in range(7))
    for prefix in ("wikicat", "mqr", "reddit"):
        lines = [f"{name}\t{negatives}\t{text} {prefix}" for name, text in TOPICS.items()]
        yield f"natcat/{prefix}.train.tsv000.data", lines
    yield "cateval/sst2/stsa.binary.test", ["0 I hated this film", "1 I love this film"]
    yield "cateval/yahoo/test.csv", ['"1","a","b","c"', '"6","team","won","match"']
    yield "cateval/situation/test.txt", ["med food\ta loss", "water\toil", "out-of-domain\tfilm"]
    v0 = ["med\ta loss", "water\ta bank", "search\tmy friend"]
    yield "cateval/situation/train_pu_half_v0.txt", v0
    yield "cateval/situation/train_pu_half_v1.txt", ["food\ta loss", "evac\ta bank"]
    yield "cateval/comment/test.doc.txt", [f"the coach {number}" for number in range(40)]
    yield "cateval/comment/test.class.txt", ["coach", "play\tteam"] * 20


@pytest.fixture(scope="session")
def workplace(tmp_path_factory, tiny_backbone):
    folder = tmp_path_factory.mktemp("reproduction")
    for name, lines in sample_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(lines) + "\n")
    scales = [
        SCALE.format(experiment=name, backbone=tiny_backbone("bert"), network=ONE_PASS)
        for name in ("models", "seeds", "grid", "half-seen", "supervised")
    ]
    scales.append(SCALE.format(experiment="gpt2", backbone=write_gpt2(folder / "lm"), network=""))
    (folder / "scale.toml").write_text("".join(scales))
    return folder


@pytest.fixture
def sample_data(workplace, monkeypatch):
    monkeypatch.chdir(workplace)
    monkeypatch.setenv("NATCAT_DATA", str(workplace))
    monkeypatch.setattr(tfds.core.constants, "DATA_DIR", str(workplace / "tfds"))
    monkeypatch.setattr(opening, "prepare_gpu", lambda: True)  # Converting each model takes longer.


@pytest.fixture
def reproduce(sample_data):
    """Runs a command on tiny models, and gives its result."""

    def run(arguments, status=0):
        name, *others = arguments.split()
        result = CliRunner().invoke(main, ["reproduce", name, "--scale", "scale.toml", *others])
        assert result.exit_code == status, result.output
        return result

    return run
