"""The published files: where each is, and how to tell it from any other."""

import csv
import dataclasses
import hashlib

from etils import epath


class ChecksumError(OSError):
    """A download is not the published file."""


@dataclasses.dataclass(frozen=True)
class OfficialFile:
    checksum: str  # "sha256:<hex>", or "git-blob:<hex>" where only git's hash is published.
    url: str  # Empty where the file has no stable address.

    def checksum_of(self, path: epath.Path) -> str:
        kind = self.checksum.partition(":")[0]
        digest = (
            hashlib.sha1(b"blob %d\0" % path.stat().length)
            if kind == "git-blob"
            else hashlib.sha256()
        )
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        return f"{kind}:{digest.hexdigest()}"

    def check_download(self, path: epath.Path) -> None:
        if (checksum := self.checksum_of(path)) != self.checksum:
            path.unlink()  # Or the next try would find it.
            raise ChecksumError(
                f"Expected {self.url} to have the checksum {self.checksum}. Received: {checksum}"
            )


def _read_table() -> dict[str, OfficialFile]:
    lines = (epath.resource_path("tfds_builders") / "official_files.tsv").read_text().splitlines()
    rows = csv.DictReader(lines, delimiter="\t", restval="")
    return {row["path"]: OfficialFile(row["checksum"], row["url"]) for row in rows}


# By the file's path within a source folder.
OFFICIAL_FILES = _read_table()
