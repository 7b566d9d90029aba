"""The published files: where each is, and how to tell it from any other."""

import csv
import dataclasses
import hashlib

import tensorflow_datasets as tfds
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

    def download(self, manager: tfds.download.DownloadManager) -> epath.Path:
        # TFDS's own check needs the size and the SHA-256, and not every file has both published.
        try:
            path = manager.download(self.url)
        except (OSError, tfds.download.DownloadError) as error:
            raise ConnectionError(f"Could not download {self.url}: {error}") from error
        if (checksum := self.checksum_of(path)) != self.checksum:
            # Or the next try would find the file, or TFDS's note of it, in the cache.
            path.unlink()
            path.with_name(f"{path.name}.INFO").unlink(missing_ok=True)
            raise ChecksumError(
                f"Expected {self.url} to have the checksum {self.checksum}. Received: {checksum}"
            )
        return path


def _read_table() -> dict[str, OfficialFile]:
    lines = (epath.resource_path("tfds_builders") / "official_files.tsv").read_text().splitlines()
    rows = csv.DictReader(lines, delimiter="\t", restval="")
    return {row["path"]: OfficialFile(row["checksum"], row["url"]) for row in rows}


# By the file's path within a source folder.
OFFICIAL_FILES = _read_table()
