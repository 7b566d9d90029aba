"""A model as data: a manifest, the files that it lists, and the models that it combines."""

import contextlib
import copy
import dataclasses
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
import safetensors

from natcat_tf.backbones.family import BACKBONE_FILES
from natcat_tf.models.decision import Head
from natcat_tf.models.network import Network
from natcat_tf.models.scorer import as_scorer
from natcat_tf.storage import backbones, catalogue
from natcat_tf.storage.arrays import decode_arrays, encode_head
from natcat_tf.storage.checksums import sha256, verify
from natcat_tf.storage.manifest import (
    FixedLabels,
    Manifest,
    Precision,
    decode_manifest,
    encode_manifest,
    read_folder,
)
from natcat_tf.storage.names import HEAD, MANIFEST, OWN_BACKBONE, WEIGHTS
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.gpu import prepare_gpu
from natcat_tf.system.records import digest
from natcat_tf.system.replacing import replace_file


@dataclasses.dataclass(frozen=True, repr=False)
class StoredModel:
    folder: Path  # Where it came from, for messages.
    manifest: Manifest
    files: Mapping[str, Path | bytes]
    members: tuple[StoredModel | OutsideScorer, ...] = ()

    @classmethod
    def open(cls, folder: Path) -> StoredModel:
        manifest, made = read_folder(folder)
        _check_nothing_is_unlisted(folder, manifest)
        files: dict[str, Path | bytes] = dict(made)
        for name, checksum in manifest.checksums.items():
            if name not in made:
                shared = not (folder / name).exists() and catalogue.shipped_file(checksum)
                if not shared:
                    verify(folder, {name: checksum})
                files[name] = shared or folder.resolve() / name
        members = (cls.open(folder / str(number + 1)) for number in range(manifest.members))
        return cls(folder.resolve(), manifest, files, tuple(members))

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def non_commercial(self) -> bool:
        return self.manifest.network.non_commercial or any(m.non_commercial for m in self.members)

    @property
    def fingerprint(self) -> str:
        """Changes whenever its engine's features could."""
        manifest, kind = self.manifest, self.manifest.network
        if self.members:
            options = [getattr(kind, name) for name in kind.__struct_fields__]
            return digest(kind.tag, [member.member_key for member in self.members], *options)
        arrays = {n: c for n, c in manifest.checksums.items() if n in (WEIGHTS, *OWN_BACKBONE)}
        rounds = manifest.precision != "float32"
        rounding = [manifest.precision, *manifest.float32_layers] if rounds else []
        return digest(kind, manifest.backbone, arrays, *rounding)

    @property
    def member_key(self) -> str:
        """Changes whenever its logits within another model could."""
        if not (fixed := self.manifest.fixed):
            return digest(self.fingerprint, self.manifest.calibration)
        independent = copy.replace(fixed, multi_label=True)
        return f"fixed {digest(self.fingerprint, independent, list(fixed.labels), self.read(HEAD))}"

    def is_same_as(self, other: StoredModel) -> bool:
        return (self.manifest, self.fingerprint) == (other.manifest, other.fingerprint)

    def damaged(self, cause: str) -> ValueError:
        return ValueError(f"{self.folder / MANIFEST} is damaged. {cause}")

    def with_fields(self, **fields: Any) -> StoredModel:
        return copy.replace(self, manifest=copy.replace(self.manifest, **fields))

    def with_files(self, files: Mapping[str, Path | bytes]) -> StoredModel:
        """With these added, or in the place of those of their names."""
        checksums = self.manifest.checksums | {name: sha256(file) for name, file in files.items()}
        listed = self.with_fields(checksums=dict(sorted(checksums.items())))
        return copy.replace(listed, files={**self.files, **files})

    def with_labels(self, settings: FixedLabels, head: Head) -> StoredModel:
        """The columns of `head` follow the sorted labels."""
        return self.with_files({HEAD: encode_head(head)}).with_fields(fixed=settings, scores={})

    def in_memory(self) -> StoredModel:
        """So that it outlasts its folder."""
        members = tuple(m.in_memory() if isinstance(m, StoredModel) else m for m in self.members)
        return copy.replace(self, files={n: self.read(n) for n in self.files}, members=members)

    def with_precision(self, precision: Precision) -> StoredModel:
        members = tuple(member.with_precision(precision) for member in self.members)
        return copy.replace(self.with_fields(precision=precision), members=members)

    def with_own_backbones(self) -> StoredModel:
        """So that it never needs the Hub."""
        stored = copy.replace(self, members=tuple(m.with_own_backbones() for m in self.members))
        if not self.manifest.backbone:
            return stored
        folder = self.backbone_folder()
        files = {f"backbone/{name}": folder / name for name in BACKBONE_FILES}
        return stored.with_files(files).with_fields(backbone=None)

    def has(self, name: str) -> bool:
        return name in self.files

    def read(self, name: str) -> bytes:
        """One of the listed files, as it was when the model was opened."""
        file = self.files[name]
        content = file if isinstance(file, bytes) else file.read_bytes() if file.is_file() else b""
        self._check_unchanged(name, content)
        return content

    def path(self, name: str) -> Path:
        """`read`, for what needs a file. One that is held in memory is written to the cache."""
        file = self.files[name]
        if isinstance(file, Path):
            self._check_unchanged(name, file if file.is_file() else b"")
            return file
        key = self.backbone_checksums if name in OWN_BACKBONE else self.manifest.checksums[name]
        path = cache_dir("files") / digest(key) / Path(name).name
        if not path.is_file() or sha256(path) != self.manifest.checksums[name]:
            with replace_file(path) as new:
                new.write_bytes(file)
        return path

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return decode_arrays(self.read(name), self.folder / name)

    def contents(self) -> dict[str, Path | bytes]:
        """Everything that its folder holds, by relative path."""
        contents: dict[str, Path | bytes] = {MANIFEST: encode_manifest(self.manifest)}
        for name, file in self.files.items():
            contents[name] = self.path(name) if isinstance(file, Path) else file
        for number, member in enumerate(self.members, 1):
            contents |= {f"{number}/{name}": file for name, file in member.contents().items()}
        return contents

    @property
    def backbone_checksums(self) -> dict[str, str]:
        if pinned := self.manifest.backbone:
            return {name: pinned.checksums[name] for name in BACKBONE_FILES}
        return {name: self.manifest.checksums[f"backbone/{name}"] for name in BACKBONE_FILES}

    def backbone_folder(self) -> Path:
        if pinned := self.manifest.backbone:
            return backbones.fetch(pinned)
        (folder,) = {self.path(name).parent for name in OWN_BACKBONE}
        return folder

    def network(self, *, dtype: str = "float32") -> Network:
        kind, pinned = self.manifest.network, self.manifest.backbone
        backbone, weights = self.backbone_folder(), self.arrays(WEIGHTS)
        kind.family(backbone)
        prepare_gpu()
        import keras_hub  # noqa: F401  # A library that does not fit is no fault of the model.

        # A pinned backbone and the zoo's weights have passed their checksums, so they work.
        with contextlib.nullcontext() if pinned else self._blaming_files():
            network = kind.build(backbone, dtype=dtype)
        known = pinned and catalogue.shipped_file(self.manifest.checksums[WEIGHTS])
        with contextlib.nullcontext() if known else self._blaming_files():
            network.apply_trained_weights(weights)
        network.float32_layers = self.manifest.float32_layers
        return network

    @contextlib.contextmanager
    def _blaming_files(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, ValueError, safetensors.SafetensorError) as error:
            raise ValueError(
                f"The model in {self.folder} is damaged: its files do not make the network that "
                f"{MANIFEST} describes. Received: {error!r:.300}"
            ) from error

    def _check_unchanged(self, name: str, content: Path | bytes) -> None:
        if sha256(content) != self.manifest.checksums[name]:
            raise ValueError(
                f"Expected {self.files[name]!s} as it was when {self.name} was loaded. It has been "
                "removed or replaced since."
            )

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model's own files. It only names a backbone, and the zoo's files."""
        files = {
            name: str(self.path(name)) if name in OWN_BACKBONE else self.read(name)
            for name, checksum in self.manifest.checksums.items()
            if not catalogue.shipped_file(checksum)
        }
        return {"manifest": encode_manifest(self.manifest), "files": files, "members": self.members}

    def __setstate__(self, state: dict[str, Any]) -> None:
        manifest = decode_manifest(state["manifest"], folder := Path("<pickle>"))
        files = {n: Path(f) if isinstance(f, str) else f for n, f in state["files"].items()}
        for name in manifest.checksums.keys() - files.keys():
            if not (shipped := catalogue.shipped_file(manifest.checksums[name])):
                raise ValueError(
                    f"Expected the zoo to have the {name} of {manifest.name}. Upgrade natcat-tf to "
                    "the version that made this pickle."
                )
            files[name] = shipped
        vars(self).update(folder=folder, manifest=manifest, files=files, members=state["members"])


class OutsideScorer:
    """A member that is any object with `score(texts, labels)`. It cannot be saved."""

    non_commercial = False

    def __init__(self, scorer: Any) -> None:
        self.scorer, self.name = scorer, type(scorer).__name__
        # One with no fingerprint may have changed by the next run.
        self.member_key = getattr(as_scorer(scorer), "fingerprint", None) or uuid.uuid4().hex

    def with_precision(self, precision: Precision) -> Self:
        return self

    def with_own_backbones(self) -> Self:
        return self

    def contents(self) -> NoReturn:
        raise TypeError(f"Expected models that can be saved. Received: {self.scorer!r}")


def _check_nothing_is_unlisted(folder: Path, manifest: Manifest) -> None:
    combines, pinned = manifest.network.combines, manifest.backbone
    if combines != bool(manifest.members):
        raise ValueError(
            f"{folder / MANIFEST} is damaged. Expected members only in a kind that combines "
            f"models, and always there. Received {manifest.members} in {manifest.network.tag}."
        )
    needed = {HEAD} if manifest.fixed else set()
    if not combines:
        needed |= {WEIGHTS} if pinned else {WEIGHTS, *OWN_BACKBONE}
    unlisted = needed - manifest.checksums.keys()
    if pinned:
        unlisted |= set(BACKBONE_FILES) - pinned.checksums.keys()
    if unlisted:
        raise ValueError(
            f"{folder / MANIFEST} is damaged. Expected a checksum for each file that the model "
            f"needs. Received none for {', '.join(sorted(unlisted))}."
        )
