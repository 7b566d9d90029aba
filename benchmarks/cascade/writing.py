"""The cascade's folder, as the zoo holds it."""

from pathlib import Path

from natcat_tf.models.cascade import CascadeConfig
from natcat_tf.models.decision import Calibration
from natcat_tf.storage import catalogue, saving
from natcat_tf.storage.manifest import Manifest, Precision, is_saved_model
from natcat_tf.storage.stored_model import StoredModel

NAME = "deberta-natcat"
CARD, RECORD = "card.md", "tuning.json"


def write_folder(
    folder: Path,
    config: CascadeConfig,
    calibration: Calibration,
    members: tuple[StoredModel, StoredModel],
    precision: Precision,
    record: bytes,
) -> None:
    fast, reader = (member.manifest for member in members)
    manifest = Manifest(
        name=NAME,
        version=int(folder.name) if folder.name.isdigit() else 1,
        description=f"A cascade: {fast.name} picks a few labels, and DeBERTa-v3 reads those.",
        licence="; ".join(f"{each.name}: {each.licence}" for each in (fast, reader)),
        training_data=fast.training_data,
        network=config,
        backbone=None,
        members=2,
        calibration=calibration,
    )
    if is_saved_model(folder) and (folder / RECORD).exists():  # From an earlier run.
        for name in (CARD, RECORD):  # A save replaces only what a manifest lists.
            (folder / name).unlink(missing_ok=True)
    saving.save(StoredModel(folder, manifest, {}, members).with_precision(precision), folder)
    for name, checksum in fast.checksums.items():
        if catalogue.shipped_file(checksum):  # Loading finds the zoo's own copy.
            (folder / "1" / name).unlink()
    card = Path(__file__).with_name(CARD).read_text(encoding="utf-8")
    fields = {"manifest": manifest, "fast": fast, "reader": reader}
    (folder / CARD).write_text(card.format(**fields), encoding="utf-8")
    (folder / RECORD).write_bytes(record)
