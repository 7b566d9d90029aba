import io
import tarfile

import pytest
import tensorflow_datasets as tfds

from tfds_builders.official_files import OFFICIAL_FILES, OfficialFile

NEGATIVES = "\t".join(f"wrong {number}" for number in range(7))
ZHANG_COLUMNS = {"agnews": 2, "dbpedia": 2, "yahoo": 3, "yelp2": 1, "amazon2": 2}
ARTICLE = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nitf SYSTEM "nitf-3-3.dtd">
<nitf><head><docdata><identified-content>
<classifier type="descriptor">Golf</classifier>
<classifier type="taxonomic_classifier">Top/Opinion</classifier>
<classifier type="taxonomic_classifier">Top/News/{category}</classifier>
</identified-content></docdata></head>
<body><body.head><hedline><hl1>Story {number}</hl1></hedline></body.head><body.content>
<block class="lead_paragraph"><p>It rained.</p></block>
<block class="full_text"><p>It rained.</p><p>Then it stopped.</p></block>
</body.content></body></nitf>
"""
CORPUS = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en"><text id="d0">
<sentence id="d0.s0"><wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="bank" pos="NOUN">banks</instance></sentence>
<sentence id="d0.s1"><instance id="d0.s1.t0" lemma="run" pos="VERB">Run</instance></sentence>
</text><text id="d1"><sentence id="d1.s0"><wf lemma="yes" pos="X">Yes</wf></sentence></text>
</corpus>
"""


def packed(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode("latin-1")))
    return buffer.getvalue()


def sample_files():
    """Two examples in every split of every dataset, but for NatCat (two a source) and NYTimes."""
    for source, prefix in {"wiki": "wikicat", "stackexchange": "mqr", "reddit": "reddit"}.items():
        lines = f"tea\t{NEGATIVES}\tOolong on {source}\nchess\t{NEGATIVES}\tA gambit\n"
        yield f"natcat/{prefix}.train.tsv000.data", lines
        yield f"natcat/full/{source}/train.tsv000.data", lines
    for split in ("test", "train"):
        for task, count in ZHANG_COLUMNS.items():
            columns = f',"{split} café"' * count
            yield f"cateval/{task}/{split}.csv", f'"1"{columns}\n"2"{columns}\n'
        for name in (f"r8-{split}-all-terms", f"r52-{split}-no-short"):
            yield f"reuters/{name}.txt", f"acq\t{split} merger\ntrade\t{split} tariff\n"
    for split in ("test", "train", "dev"):
        yield f"cateval/sst2/stsa.binary.{split}", f"0 dull {split}\n1 fine {split}\n"
    for name in ("test", "dev", "train_pu_half_v0", "train_pu_half_v1"):
        yield f"cateval/emotion/{name}.txt", f"joy\ttales\t{name}!\nnoemo\ttweets\t{name}.\n"
        yield f"cateval/situation/{name}.txt", f"med water\t{name}!\nout-of-domain\t{name}.\n"
    yield "cateval/comment/test.doc.txt", "Bad call\nWhat a dunk\n"
    yield "cateval/comment/test.class.txt", "refs neg\nplay\tplayer praise\n"
    posts = {
        f"20news-bydate-{split}/{group}/1": f"From: a@b\nSubject: {split}\n\nDéjà vu\n"
        for split in ("test", "train")
        for group in ("rec.autos", "sci.space")
    }
    yield "cateval/20newsgroups/20news-bydate.tar.gz", packed(posts)
    articles = {
        f"01/01/{number:07}.xml": ARTICLE.format(number=number, category=category)
        for number, category in enumerate(["World", "U.S.", "Mid-Atlantic", "Golf", "Op-Ed"])
    }
    yield "cateval/nytimes/data/1987/01.tgz", packed(articles)
    for name in ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015"):
        yield f"wsd/{name}/{name}.data.xml", CORPUS
        yield f"wsd/{name}/{name}.gold.key.txt", "d0.s0.t0 bank%1 bank%2\nd0.s1.t0 run%1\n"


@pytest.fixture
def pack():
    return packed


@pytest.fixture
def private_tfds(tmp_path, monkeypatch):
    """An empty TFDS folder, and no address that leads off this machine."""
    monkeypatch.setattr(tfds.core.constants, "DATA_DIR", str(tmp_path / "tfds"))
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))
    for name, file in OFFICIAL_FILES.items():
        unreachable = file.url and f"nowhere://{name}"
        monkeypatch.setitem(OFFICIAL_FILES, name, OfficialFile(file.checksum, unreachable))
    return tmp_path / "tfds"


@pytest.fixture
def sample_folder(tmp_path, private_tfds):
    for name, content in sample_files():
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / "source"
