"""The eleven tasks, in the paper's order."""

from tfds_builders.cateval.line_tasks import CommentTask, Sst2Task, YinTask
from tfds_builders.cateval.newsgroups import NewsgroupsTask
from tfds_builders.cateval.nytimes import NytimesTask
from tfds_builders.cateval.zhang import ZhangTask, unescape_news

_EMOTIONS = "anger disgust fear guilt joy love noemo sadness shame surprise"
_SITUATIONS = (
    "water search evac med utils shelter crimeviolence regimechange food terrorism infra "
    "out-of-domain"
)

TASKS = (
    ZhangTask(
        name="agnews",
        description="News by section (Zhang et al., 2015).",
        test_size=7_600,
        text_columns=2,
        unescape=unescape_news,
    ),
    ZhangTask(
        name="dbpedia",
        description="Wikipedia abstracts by kind (Lehmann et al., 2015; Zhang et al., 2015).",
        test_size=70_000,
        text_columns=2,
        archive="dbpedia_csv.tgz",
    ),
    ZhangTask(
        name="yahoo",
        description="Questions and answers by topic (Zhang et al., 2015).",
        test_size=60_000,
        text_columns=3,
        archive="yahoo_answers_csv.tgz",
        half_seen=True,
    ),
    NewsgroupsTask(
        name="20newsgroups", description="Usenet posts by group (Lang, 1995).", test_size=7_532
    ),
    YinTask(
        name="emotion",
        description="Short texts by emotion (Klinger et al., 2018; Yin et al., 2019).",
        test_size=16_000,
        origin="https://drive.google.com/file/d/1qGmyEVD19ruvLLz9J0QGV7rsZPFEz2Az",
        codes=_EMOTIONS.split(),
        columns=3,
    ),
    Sst2Task(
        name="sst2",
        description="Sentences of film reviews by sentiment (Socher et al., 2013).",
        test_size=1_821,
    ),
    ZhangTask(
        name="yelp2",
        description="Business reviews by sentiment (Zhang et al., 2015).",
        test_size=38_000,
        text_columns=1,
        archive="yelp_review_polarity_csv.tgz",
    ),
    ZhangTask(
        name="amazon2",
        description="Product reviews by sentiment (Zhang et al., 2015).",
        test_size=400_000,
        text_columns=2,
        archive="amazon_review_polarity_csv.tgz",
    ),
    NytimesTask(
        name="nytimes",
        description="Articles by their 100 commonest categories (Sandhaus, 2008).",
        test_size=10_000,
        metric="lrap",
        origin="https://catalog.ldc.upenn.edu/LDC2008T19 (licensed; copy its whole data folder)",
    ),
    CommentTask(
        name="comment",
        description="Comments on basketball games by subject (Chu et al., 2020).",
        test_size=1_287,
        metric="lrap",
    ),
    YinTask(
        name="situation",
        description="Disaster reports by need (Mayhew et al., 2019; Yin et al., 2019).",
        test_size=3_525,
        metric="lrap",
        codes=_SITUATIONS.split(),
        columns=2,
    ),
)
