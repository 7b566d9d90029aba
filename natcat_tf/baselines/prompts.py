"""The paper's two ways (Appendix A) to put a text and its labels to a language model."""

from collections.abc import Sequence

import numpy as np

from natcat_tf.models.language_model import LanguageModel
from natcat_tf.text.tokenizer import PAD, Ids
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS, plain_text

MAX_TEXT_TOKENS = 250  # With the words before it, about the paper's 256.
QUESTION = "<|question|> Which of these categories describes the document? {}"


class Prompts:
    """Only `<|endoftext|>` is a token of its own. The other marks are spelled out."""

    def __init__(self, network: LanguageModel) -> None:
        self.tokenizer, self.end = network.tokenizer, [network.end_id]
        self.max_positions = network.max_positions

    def text_ids(self, text: str, max_tokens: int = MAX_TEXT_TOKENS) -> Ids:
        return self.tokenizer([" " + plain_text(text[:MAX_TEXT_CHARACTERS])])[0][:max_tokens]

    def about(self, text: Ids, labels: Sequence[str]) -> list[Ids]:
        """A whole statement for each label."""
        openings = self.tokenizer([f"The document is about {label}:" for label in labels])
        self._check(max(map(len, openings)) + len(text))
        return [opening + text for opening in openings]

    def candidates(self, text: Ids, labels: Sequence[str]) -> tuple[Ids, list[Ids]]:
        """One prompt, which lists the labels in sorted order, and an answer for each."""
        question, text_mark, answer_mark = self.tokenizer(
            [QUESTION.format(", ".join(sorted(labels))), "<|text|>", "<|answer|>"]
        )
        prompt = question + self.end + text_mark + text + self.end + answer_mark
        answers = [ids + self.end for ids in self.tokenizer([f" {label}" for label in labels])]
        self._check(len(prompt) + max(map(len, answers)))
        return prompt, answers

    def _check(self, tokens: int) -> None:
        if tokens > self.max_positions:
            raise ValueError(
                f"Expected labels that fit with a text in GPT-2's {self.max_positions:,} tokens. "
                f"Received: {tokens:,}"
            )


def tree(prompt: Ids, endings: Sequence[Ids]) -> np.ndarray:
    """[tokens, 4]: each token's id, target, position and branch.

    The prompt is branch 0 and is read once. Each ending sees it, and no other ending.
    """
    tokens = [(token, PAD, position, 0) for position, token in enumerate(prompt[:-1])]
    for branch, ending in enumerate(endings, 1):
        steps = enumerate(zip([prompt[-1], *ending[:-1]], ending, strict=True), len(prompt) - 1)
        tokens += [(token, target, position, branch) for position, (token, target) in steps]
    return np.array(tokens, np.int32)


def chain(ids: Ids) -> np.ndarray:
    """A tree in which every token after the first is a target."""
    return tree(ids[:1], [ids[1:]])


def stack(trees: Sequence[np.ndarray]) -> np.ndarray:
    width = max(map(len, trees))
    return np.stack([np.pad(t, [(0, width - len(t)), (0, 0)], constant_values=PAD) for t in trees])
