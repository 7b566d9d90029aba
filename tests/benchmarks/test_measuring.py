import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from benchmarks import timing
from benchmarks.cutting import cut
from benchmarks.runner import Runner, block_weights, by_length
from benchmarks.workload import Texts


class Simulated(Runner):
    """Moves a made-up clock: 10 ms a token, double at a poor batch size, none for a known text."""

    batch_sizes = (8, 4)

    def __init__(self, monkeypatch):
        self.now, self.known = 0.0, set()
        monkeypatch.setattr(timing.time, "perf_counter", lambda: self.now)

    def classify(self, texts):
        tokens = sum(len(text.split()) for text in set(texts) - self.known)
        self.now += 0.01 * tokens * self.batch_size / 4
        self.known |= set(texts)

    def forget(self):
        self.known.clear()


def trial_on(lengths, monkeypatch):
    runner = Simulated(monkeypatch)
    strings = [" ".join([str(row)] * length) for row, length in enumerate(lengths)]
    return timing.Trial(runner, runner.classify, Texts(strings, lengths))


@pytest.mark.parametrize("target", [0.1, 1.0, 1000.0])
def test_the_rate_is_for_the_best_batch_and_the_mean_text_however_many_were_read(
    target, monkeypatch
):
    trial = trial_on([5] * 20 + [15] * 20, monkeypatch)
    trial.fit(target)
    timing.choose_batch_size(trial)
    timing.repeat([trial], 3)
    assert trial.batch_size == 4
    assert trial.rate == pytest.approx(10)
    assert timing.latency(trial, 0.5) == pytest.approx(0.05)


def test_a_very_slow_cell_is_run_once(monkeypatch):
    trial = trial_on([1000] * 5, monkeypatch)
    trial.fit(1.0)
    timing.choose_batch_size(trial)
    timing.repeat([trial], 3)
    assert trial.times == [trial.runner.now] == [20]


def test_sorting_by_length_keeps_each_text_with_its_scores():
    seen = []

    def score(texts):
        seen.extend(texts)
        return np.array([[len(text)] for text in texts])

    assert by_length(score, ["ccc", "a", "dddd", "bb"]).tolist() == [[3], [1], [4], [2]]
    assert seen == ["a", "bb", "ccc", "dddd"]


def test_a_text_is_cut_between_words_to_fit_every_vocabulary():
    def tokenizer(splitter):
        made = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
        made.pre_tokenizer = splitter
        return made.compile()

    both = [tokenizer(pre_tokenizers.WhitespaceSplit()), tokenizer(pre_tokenizers.Whitespace())]
    texts = ["a  b\nc d e", "a b c-d e", "a b", "a-b-c-d"]
    assert cut(texts, 4, both) == ["a b c d", "a b", "a b", "a-b-"]


def test_block_weights_are_the_published_sizes_without_embeddings():
    bert = {
        "model_type": "bert",
        "hidden_size": 768,
        "num_hidden_layers": 12,
        "intermediate_size": 3072,
    }
    bart = {"model_type": "bart", "d_model": 1024, "encoder_layers": 12, "decoder_layers": 12}
    bart |= {"encoder_ffn_dim": 4096, "decoder_ffn_dim": 4096}
    assert block_weights(bert) == pytest.approx(109.5e6 - 24.4e6, rel=0.01)
    assert block_weights(bart) == pytest.approx(406.3e6 - 53.6e6, rel=0.01)
