"""20 Newsgroups: a post's subject and body, without the headers that give its group away."""

import email.parser
import re
from collections.abc import Iterator

from etils import epath

from tfds_builders.cateval.task import Row, Task
from tfds_builders.file_builder import SplitFiles
from tfds_builders.text_files import Line, open_members, read_document

GROUPS = """
    alt.atheism comp.graphics comp.os.ms-windows.misc comp.sys.ibm.pc.hardware comp.sys.mac.hardware
    comp.windows.x misc.forsale rec.autos rec.motorcycles rec.sport.baseball rec.sport.hockey
    sci.crypt sci.electronics sci.med sci.space soc.religion.christian talk.politics.guns
    talk.politics.mideast talk.politics.misc talk.religion.misc
""".split()  # noqa: SIM905

_GROUP = re.compile("|".join(map(re.escape, GROUPS)), re.IGNORECASE)
# Bodies hold headers too: quoted, forwarded, or as the preamble of a FAQ.
_HEADER = re.compile(r"[>|:#\s]*([\w-]+):")
_ROUTING = ("newsgroups", "followup-to", "xref", "archive-name")


def _names_a_group(line: str) -> bool:
    header = _HEADER.match(line)
    return bool(header and (header[1].lower().endswith(_ROUTING) or _GROUP.search(line)))


def subject_and_body(post: str) -> str:
    head, _, body = post.replace("\r\n", "\n").partition("\n\n")
    subject = email.parser.HeaderParser().parsestr(head).get("Subject", "")
    lines = [line for line in body.split("\n") if not _names_a_group(line)]
    return "\n".join([" ".join(_GROUP.sub("", subject).split()), *lines]).strip()


class NewsgroupsTask(Task):
    def official_files(self) -> SplitFiles:
        return {split: ["20news-bydate.tar.gz"] for split in ("test", "train")}

    def read(self, split: str, paths: list[epath.Path]) -> Iterator[Row]:
        classes = {group: index for index, group in enumerate(GROUPS)}
        with open_members(paths[0]) as members:
            for name, file in members:
                if match := re.search(f"20news-bydate-{split}/([^/]+)/", name):
                    place = f"{paths[0]}/{name}"
                    post = read_document(file, place).decode("latin-1")
                    yield (
                        subject_and_body(post),
                        [Line(place, 0, "").class_index(match[1], classes)],
                    )
