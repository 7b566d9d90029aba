import random

import pytest
import tensorflow as tf

from natcat_tf.text.graph_passages import cut_texts
from natcat_tf.text.passages import cut_text, passage_spans, split_passages
from natcat_tf.text.wording import plain_text

PARTS = [*' \n\t\u00a0.!?。」"é😀', "\r\n", "  ", "Mr. ", "U.S. ", ". ", "word ", "x" * 170, "e.g."]
PARTS += "，！日ที่។۔"


def arbitrary_texts(count):
    rng = random.Random(0)
    weights = [30 if part == "word " else 1 for part in PARTS]
    return ["".join(rng.choices(PARTS, weights, k=rng.randrange(150))) for _ in range(count)]


@pytest.mark.parametrize(
    "passages",
    [
        ["The app is slow.", "Can you mend it?", "i paid 3.50 for it!", "No full stop here"],
        [
            "Dr. J. K. Lee of the U.S. team, e.g. here, won.",
            'She said "never again."',
            "Then left.",
        ],
        ["Hi. My card is lost.", "Please send another. Thanks!"],
        ["word " * 31 + "word", "word " * 49 + "word"],
    ],
)
def test_a_passage_is_a_sentence_of_a_useful_length(passages):
    assert split_passages(" ".join(passages)) == passages


@pytest.mark.parametrize(
    "passages",
    [
        ["注文した商品がまだ届きません。", "返金していただけますでしょうか？"],
        ["我的订单到现在还没有送到！！！", "你们到底什么时候退款?", "客服电话一直没有人接听。"],
        ["ទំនិញរបស់ខ្ញុំមិនទាន់មកដល់ទេ។", "ខ្ញុំចង់បានលុយវិញ។"],
        ["央行今天下调了利率，" * 16, "央行今天下调了利率，" * 20],
        ["ก" * 159 + "ที่", "ก" * 200],
    ],
)
def test_scripts_without_spaces_are_cut_too(passages):
    assert split_passages("".join(passages)) == passages


def test_offsets_hold_in_the_text_as_given_and_nothing_is_lost():
    for text in [*arbitrary_texts(500), "", " \n", "\ud800 half of a pair.  And then some more."]:
        spans, passages = passage_spans(text), split_passages(plain_text(text))
        assert [plain_text(text[start:end]) for start, end in spans] == passages
        assert all(text[start:end] == text[start:end].strip() for start, end in spans)
        assert "".join(passages).replace(" ", "") == plain_text(text).replace(" ", "")
        assert all(0 < len(passage) < 320 for passage in passages)


def test_a_graph_cuts_the_same():
    texts = [*arbitrary_texts(300), "", "One sentence.", "Far too long. " * 3000, " " * 100_001]
    found, expected = cut_texts(tf.constant(texts), 200), [cut_text(text, 200) for text in texts]
    passages = [passage.decode() for passage in found.passages.numpy()]
    assert list(zip(found.owners.numpy().tolist(), passages, strict=True)) == [
        (row, passage) for row, cut in enumerate(expected) for passage in cut.passages
    ]
    assert found.is_read_whole.numpy().tolist() == [cut.is_read_whole for cut in expected]
    assert found.truncated.numpy().tolist() == [cut.truncated for cut in expected]
    assert [cut.truncated for cut in expected[-3:]] == [False, True, True]
