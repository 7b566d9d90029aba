import bz2
import dataclasses
import lzma
from compression import zstd

import pytest

from tfds_builders.natcat_dumps import NatCatDumps, reddit
from tfds_builders.sources import MalformedFileError

LINE = b'{"id": "a", "title": "Hi", "subreddit": "pics", "score": 4}\n'


def compress_with_long_window(data):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return compressor.compress(data) + compressor.flush()


def test_which_posts_are_kept(dumps):
    posts = [
        {"id": "a", "subreddit": "AskMen", "title": "Q&amp;A\n time \ud83d", "score": 4},
        {"id": "b", "subreddit": "pics", "title": "Three is not more than three", "score": 3},
        {"id": "c", "subreddit": "pics", "title": "Unscored", "score": None},
        {"id": "d", "subreddit": "pics", "title": "Adult", "over_18": True},
        {"id": "e", "title": "Advert"},
    ]
    dumps.submissions("RS_2019-01.bz2", posts)
    dumps.submissions("RS_2019-01", posts)
    assert dumps.build("reddit") == {"Q&A time": ["AskMen"]}


def test_only_the_most_frequent_subreddits_stay(dumps):
    for month, names in [("01", "zzcb"), ("02", "za")]:
        posts = [{"id": f"{month}{i}", "subreddit": name} for i, name in enumerate(names)]
        dumps.submissions(f"RS_2019-{month}", [{**post, "title": post["id"]} for post in posts])
    config = dataclasses.replace(NatCatDumps.builder_configs["reddit"], name="two", subreddits=2)
    assert sorted(name for (name,) in dumps.build(config).values()) == ["a", "z", "z", "z"]


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        ("zst", compress_with_long_window),
        ("xz", lzma.compress),
        ("bz2", bz2.compress),
        ("json", bytes),
    ],
)
def test_file_is_read_whole_or_refused(tmp_path, suffix, compress):
    path = tmp_path / f"RS_2019-01.{suffix}"
    path.write_bytes(compress(LINE * 3))
    assert [document.text for document in reddit.read_documents(str(path))] == ["Hi"] * 3
    for cut in (path.read_bytes()[:-4], b""):
        path.write_bytes(cut)
        with pytest.raises(MalformedFileError, match=rf"{path.name}, line \d"):
            list(reddit.read_documents(str(path)))
