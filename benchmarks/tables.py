"""The results as Markdown."""

import tabulate

from benchmarks import lora_job
from benchmarks.claims import claims
from benchmarks.results import Results
from benchmarks.systems import PAIR, System
from benchmarks.workload import BASE, LONG_TOKEN_LIMIT, TOKEN_LIMIT, VARIED

SUPERVISED = "deberta-v3-zeroshot"
NOTES = f"""\
★ is our model's default, or a peer's fastest set-up. Other tables and the plot use that one.
† was trained on four CatEval tasks. {PAIR} has an untrained head, so it has no accuracy.
An accuracy in brackets is that of another set-up of the model, at the precision that it names.
"Spread" is the range of the repeats over their median. "Of peak" counts the dense layers' work on
real tokens, against the fastest matrix product measured at that precision."""


def title(family: str) -> str:
    return f"{family} †" if family == SUPERVISED else family


def markdown(results: Results) -> str:
    sections = {
        "Targets": targets(results),
        "DBpedia with 14 labels": f"{_set_ups(results)}\n\n{NOTES}",
        "Texts a second by length and labels": _varied(results),
        "Other timings": _others(results),
    }
    opening = (
        f"# Benchmark results\n\n`make bench` wrote this page. {results.machine} "
        f"{provenance(results)}\nTexts are cut to {TOKEN_LIMIT} tokens, and posts to "
        f"{LONG_TOKEN_LIMIT}.\n"
    )
    return opening + "".join(f"\n## {name}\n\n{body}\n" for name, body in sections.items())


def provenance(results: Results) -> str:
    runs = results.timed_runs
    if len(runs) == 1:
        return f"All timings come from one run, of {runs[0]}."
    return f"The timings come from {len(runs)} runs: {', '.join(runs)}."


def targets(results: Results) -> str:
    rows = [
        [
            claim.what,
            f"{'≤' if claim.at_most else '≥'} {claim.target:g}{claim.unit}",
            "" if claim.measured is None else f"{claim.measured:.2f}{claim.unit}",
            {True: "yes", False: "no", None: "not measured"}[claim.met],
            claim.note,
        ]
        for claim in claims(results)
    ]
    return _table(["Figure", "Target", "Measured", "Met", "Note"], rows)


def _set_ups(results: Results) -> str:
    rows = []
    for system in (system for family in results.families for system in results.timed(family)):
        speed, peak = results.speed(system), results.jobs.get("peak", {}).get(system.precision)
        star = " ★" if system == results.headline(system.family) else ""
        rows.append(
            [
                title(system.family),
                f"{system.backend} {system.precision}{star}",
                speed["batch_size"] or "",
                _figure(speed["rate"]),
                f"{speed['spread']:.0%}" if speed["repeats"] > 1 else "",
                _figure(1000 * speed["latency"]),
                f"{speed['first_answer']:.1f}",
                f"{speed['memory'] / 1e9:.2f}",
                f"{speed['rate'] * speed['operations'] / peak:.0%}" if peak else "",
                *(_accuracy(results, system, count) for count in (100, 1000)),
            ]
        )
    columns = ["System", "Set-up", "Batch", "Texts/s", "Spread", "One text, ms", "First answer, s"]
    columns += ["Memory, GB", "Of peak", "CatEval-10, 100 a task", "1,000 a task"]
    return _table(columns, rows)


def _accuracy(results: Results, system: System, count: int) -> str:
    if (found := results.nearest_accuracy(system, count)) is None:
        return ""
    score, whose = found
    return f"{100 * score:.1f}" if whose == system else f"({100 * score:.1f}, {whose.precision})"


def _varied(results: Results) -> str:
    rows = []
    for family in results.families:
        if varied := results.jobs.get(f"varied/{family}"):
            cells = varied["cells"]
            rates = [_figure(cells[c.name]["rate"]) if c.name in cells else "–" for c in VARIED]
            set_up = " ".join(varied["system"].split("/")[1:])
            rows.append([title(family), set_up, *rates, f"{varied['memory'] / 1e9:.2f}"])
    table = _table(["System", "Set-up", *(cell.name for cell in VARIED), "Memory, GB"], rows)
    return (
        f"{table}\n\nTitles are Yahoo Answers questions, paragraphs are DBpedia's, and posts are "
        "from 20 Newsgroups.\nLabels are encoded beforehand. A dash: over a minute a text."
    )


def _others(results: Results) -> str:
    step = (
        f"A LoRA step on e5-base-v2 (rank {lora_job.RANK}, {lora_job.TOP_LAYERS} layers, "
        f"{lora_job.BATCH} texts and labels, bfloat16)"
    )
    one_text = f"one text and {BASE.labels} labels, from start to exit"
    names = {
        "command/natcat": f"`natcat classify` with e5-natcat, {one_text}",
        "command/sentence-transformers": f"A script with e5-base-v2, {one_text}",
        "lora/natcat": f"{step}, ours",
        "lora/peft": f"{step}, PyTorch with peft",
    }
    jobs = results.jobs
    rows = [[what, f"{jobs[job]['seconds']:.2f} s"] for job, what in names.items() if job in jobs]
    if ours := jobs.get("command/natcat"):
        what = (
            f"`natcat classify` with e5-natcat, a file of {ours['file_rows']} texts, with its start"
        )
        rows.append([what, f"{_figure(ours['file_rate'])} texts/s"])
    for job, built in jobs.items():
        if job.startswith("dataset/"):
            what = f"Building `{job.removeprefix('dataset/')}`, {built['rows']:,} rows"
            rows.append([what, f"{built['seconds']:.1f} s"])
    for precision, peak in jobs.get("peak", {}).items():
        rows.append([f"Arithmetic peak in {precision}", f"{peak / 1e9:,.0f} billion operations/s"])
    return _table(["What", "Measured"], rows)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _table(columns: list[str], rows: list[list]) -> str:
    return tabulate.tabulate(rows, columns, tablefmt="github", disable_numparse=True)
