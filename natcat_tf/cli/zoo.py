"""`natcat zoo`: the models that ship, and packing one for others."""

from pathlib import Path

import click

SCORES_LISTED = 3


@click.group("zoo")
def command() -> None:
    """List, describe and pack models."""


@command.command("list")
def list_command() -> None:
    """The models that ship with the package, and their scores."""
    from natcat_tf.storage import catalogue
    from natcat_tf.storage.manifest import read_manifest

    manifests = {
        f"{name}/{version}": read_manifest(catalogue.find(f"{name}/{version}"))
        for name in catalogue.list_models()
        for version in catalogue.versions(name)
    }
    figures = list(dict.fromkeys(name for each in manifests.values() for name in each.scores))
    figures = figures[:SCORES_LISTED]
    rows = [["model", *figures, "description"]]
    for handle, manifest in manifests.items():
        scores = [f"{manifest.scores[n]:.1%}" if n in manifest.scores else "-" for n in figures]
        rows.append([handle, *scores, manifest.description])
    _print(rows)


@command.command("show")
@click.argument("model")
@click.option("--refresh", is_flag=True, help="Fetch a URL or a Hub branch again.")
def show_command(model: str, refresh: bool) -> None:
    """Check the files of MODEL (a name, folder, archive or URL), and describe it."""
    from natcat_tf.zoo.handles import resolve

    stored = resolve(model, refresh=refresh)
    manifest, pinned = stored.manifest, stored.manifest.backbone
    included = "" if stored.members else "included"
    facts = {
        "model": f"{manifest.name}/{manifest.version}",
        "description": manifest.description,
        "network": f"{manifest.network!r}".replace("Config(", "(", 1),
        "backbone": f"{pinned.repository}@{pinned.revision}" if pinned else included,
        "members": ", ".join(member.name for member in stored.members),
        "training data": ", ".join(manifest.training_data),
        "licence": manifest.licence,
        "labels": ", ".join(map(repr, manifest.fixed.labels)) if manifest.fixed else "any",
        "folder": str(stored.folder),
    }
    rows = [[name, value] for name, value in facts.items() if value]
    _print(rows + [[name, f"{value:.1%}"] for name, value in manifest.scores.items()])


@command.command("pack")
@click.argument("model")
@click.argument("archive", type=click.Path(path_type=Path))
@click.option(
    "--with-backbone", is_flag=True, help="Include the backbone, for use with no network."
)
@click.option("--tfhub", is_flag=True, help="Pack a SavedModel for tensorflow_hub.load instead.")
def pack_command(model: str, archive: Path, with_backbone: bool, tfhub: bool) -> None:
    """Write MODEL to ARCHIVE, a new .tar.gz that `--model` and `zoo.load` open."""
    from natcat_tf import zoo
    from natcat_tf.storage import archives, checksums
    from natcat_tf.zoo import handles, packing

    archives.check_destination(archive)
    if tfhub:
        packing.pack_saved_model(zoo.load(model), archive)
    else:
        packing.pack(handles.resolve(model), archive, with_backbone=with_backbone)
    click.echo(f"{checksums.sha256(archive)}  {archive}")


def _print(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line = "  ".join(map(str.ljust, row, widths, strict=False)).rstrip()
        # A stranger's manifest must not steer the terminal.
        click.echo("".join(letter if letter.isprintable() else " " for letter in line))
