"""What `natcat ui` does, through the requests that its page makes."""

import csv
import gzip
import io
import json
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from live_server import wait_until

from natcat_tf import zoo
from natcat_tf.cli.main import main
from natcat_tf.server.ui import user_file

LABELS = ["football", "oil prices", "phone"]


@pytest.fixture
def ui(start_ui, tickets):
    ui = start_ui(tickets)
    ui.do("AddLabels", names=LABELS)
    return ui


def answer(ui, labels):
    """Answers the question, and gives its row."""
    row = ui.state()["question"]
    ui.do("AnswerRow", row=row["row"], labels=labels, asked=True)
    return row


def upload(ui, files):
    reply = ui.client.post("/api/Upload", files=[("file", each) for each in files.items()])
    ui.wait_until_read()
    return reply


def download(ui, suffix=".csv", **options):
    reply = ui.send("Download", suffix=suffix, **options)
    assert reply.status_code == 200, reply.text
    return list(csv.DictReader(io.StringIO(reply.text))) if suffix == ".csv" else reply.content


def test_rows_get_what_python_gives_them(ui, open_model):
    rows = ui.rows()
    texts = [row["text"] for row in rows]
    expected = open_model.adapt(texts, LABELS).classify(texts)
    assert [row["number"] for row in rows] == list(range(2, 64))
    assert [LABELS[row["labels"][0]] for row in rows] == [each.label for each in expected]
    assert [row["score"] for row in rows] == pytest.approx([e.score for e in expected], abs=1e-3)
    counts = [sum(each.label == name for each in expected) for name in LABELS]
    assert [label["count"] for label in ui.state()["labels"]] == counts


def test_rows_are_filtered_searched_and_ordered(ui):
    answered, rows = answer(ui, []), ui.rows()
    assert ui.rows(label=1) == [row for row in rows if row["labels"] == [1]]
    with_both = [row for row in rows if all(w in row["text"].lower() for w in ("oil", "the"))]
    assert with_both and ui.rows(search="THE oil") == with_both
    assert ui.rows(show="answered") == ui.rows(label="none")
    assert answered["row"] in [row["row"] for row in ui.rows(show="answered")]
    scores = [row["score"] for row in ui.rows(show="unanswered", order="unsure")]
    assert scores == sorted(scores) and len(scores) < len(rows)
    assert ui.do("ListRows", query={"page": 9})["page"] == 1


def test_it_learns_from_answers_but_never_from_checks(ui):
    before = ui.rows()
    asked = [answer(ui, [2]) for _ in range(9)]
    texts = [row["text"] for row in asked]
    assert ui.space.sorted().classifier.was_taught(texts).tolist() == [True, True, False] * 3
    rows = ui.rows(show="unanswered")
    assert np.mean([r["labels"] == [2] for r in rows]) > np.mean(
        [r["labels"] == [2] for r in before]
    )
    guesses = ui.space.sorted().classifier.classify(texts[2::3])
    checks = ui.state()["checks"]
    assert checks["rows"] == 3
    assert checks["accuracy"] == pytest.approx(np.mean([each.label == "phone" for each in guesses]))
    assert checks["interval"][0] <= checks["accuracy"] <= checks["interval"][1]


def test_checks_are_the_same_rows_whatever_the_labels(start_ui, ui):
    def drawn():
        ui.do("SetOptions", onlyChecks=True)
        rows = [answer(ui, None)["row"] for _ in range(4)]
        for _ in rows:
            ui.do("UndoAnswer")
        return rows

    first = drawn()
    ui.do("RewordLabel", id=0, name="film", description="")
    assert drawn() == first == [0, 1, 2, 3]
    assert ui.space.encoder.numbers[first].tolist() != sorted(ui.space.encoder.numbers[first])


def test_a_row_that_a_person_picks_is_no_check_and_a_corrected_check_stays_one(ui):
    ui.do("SetOptions", onlyChecks=True)
    checked = answer(ui, [0])
    ui.do("AnswerRow", row=checked["row"], labels=[1])
    state = ui.do("AnswerRow", row=ui.state()["question"]["row"], labels=[1])
    assert (state["answers"], state["checks"]["rows"]) == (2, 1)


def test_undo_gives_back_the_question_and_every_score(ui):
    answer(ui, [0])
    before = ui.rows()
    asked = answer(ui, [1])
    assert ui.rows() != before
    assert ui.do("UndoAnswer")["question"] == asked
    assert ui.rows() == before


def test_a_copy_shares_its_texts_answer_and_every_row_is_asked_once(start_ui, tmp_path):
    (tmp_path / "few.txt").write_text("oil rises\nthe team won\nOil  rises\na new phone\n")
    ui = start_ui(tmp_path / "few.txt")
    ui.do("AddLabels", names=LABELS)
    asked = {answer(ui, [1])["text"].lower()[:3] for _ in range(3)}
    assert len(asked) == 3 and ui.state()["question"] is None
    assert [(row["labels"], row["answered"]) for row in ui.rows()] == [([1], True)] * 4


def test_answers_follow_a_label_through_renaming_merging_removing_and_undo(ui):
    def answers():
        names = {label["id"]: label["name"] for label in ui.state()["labels"]}
        rows = {row["row"]: names[row["labels"][0]] for row in ui.rows(show="answered")}
        return [rows.get(row) for row in asked]

    asked = [answer(ui, [id])["row"] for id in range(3)]
    ui.do("RewordLabel", id=0, name="sport", description="football match")
    assert answers() == ["sport", "oil prices", "phone"]
    merged = ui.do("MergeLabel", id=1, into=0)["labels"][0]
    assert merged["description"] == "football match, oil prices"
    assert answers() == ["sport", "sport", "phone"]
    ui.do("RemoveLabel", id=2)
    ui.do("AddLabels", names=["film"])
    assert answers() == ["sport", "sport", None]
    for _ in range(4):
        ui.do("UndoLabels")
    assert answers() == LABELS


@pytest.mark.parametrize(
    ("action", "body", "message"),
    [
        ("AddLabels", {"names": ["Phone"]}, "already"),
        ("AddLabels", {"names": [" "]}, "blank label"),
        ("AddLabels", {"names": ["oil " * 400]}, "tokens"),
        ("AddLabels", {"names": [f"oil {n}" for n in range(200)]}, "at most 200 labels"),
        ("RewordLabel", {"id": 0, "name": "x", "description": "phone"}, "read the same"),
        ("MergeLabel", {"id": 0, "into": 0}, "same one twice"),
        ("RemoveLabel", {"id": 9}, "has been removed"),
        ("AnswerRow", {"row": -1, "labels": [0]}, "Expected a row"),
        ("AnswerRow", {"row": 0, "labels": [0, 1]}, "Expected one label"),
        ("UndoAnswer", {}, "no answer left"),
        ("SetOptions", {"accuracy": 1}, "accuracy"),
        ("Forget", {"id": "../files"}, "a job's id"),
        ("Save", {"folder": " "}, "name of a folder"),
        ("Download", {"suffix": "/../x.csv"}, "Expected one of"),
        ("Download", {"suffix": ".csv", "onlySure": True}, "do not show that accuracy"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_request_is_told_why_and_changes_nothing(ui, action, body, message):
    before, reply = ui.state(), ui.send(action, **body)
    assert reply.status_code == 400 and message in reply.json()["error"]
    assert ui.state() == before and ui.space.store.read(ui.space.id) == ui.space.job


def test_several_labels_for_a_row(ui):
    ui.do("SetOptions", multiLabel=True)
    row = answer(ui, [0, 2])
    given = download(ui)[row["number"] - 2]
    assert sorted(json.loads(given["predicted_labels"])) == ["football", "phone"]
    assert ui.do("SetOptions", multiLabel=False)["answers"] == 0
    assert ui.do("SetOptions", multiLabel=True)["answers"] == 1


def test_suggestions_are_those_of_discover(start_ui, tickets, open_model):
    ui = start_ui(tickets)
    topics = open_model.discover([row["text"] for row in ui.rows()], n_labels=3)
    suggested = ui.do("SuggestLabels", count=3)
    assert [(s["name"], s["share"]) for s in suggested] == [(t.label, t.share) for t in topics]


def test_doubtful_answers_are_those_of_audit(ui, open_model):
    texts, rows = [row["text"] for row in ui.rows()], ui.rows()[1:16]
    for row in rows:
        ui.do("AnswerRow", row=row["row"], labels=[int(row is rows[0])])
    given = [LABELS[row is rows[0]] for row in rows]
    suspects = open_model.adapt(texts, LABELS).audit(texts[1:16], given)
    assert suspects
    assert [row["text"] for row in ui.rows(show="doubted")] == [texts[1 + n] for n in suspects]


def test_the_command_repeats_the_download_but_for_the_answers(ui, tickets, tmp_path):
    content = tickets.read_bytes()
    taught = answer(ui, [1])
    ui.do("SetOptions", onlyChecks=True, accuracy=0.8)
    while not (state := ui.state())["checks"]["automated"]:
        answer(ui, state["question"]["labels"])
    saved = ui.do("Save", folder=str(tmp_path / "it's saved"), onlySure=True)
    assert zoo.load(saved["folder"]).guarantee.accuracy == 0.8
    assert CliRunner().invoke(main, shlex.split(saved["command"])[1:]).exit_code == 0
    repeated = list(csv.DictReader(tickets.with_stem("tickets-sorted").open()))
    ours = download(ui, onlySure=True)
    assert ours[taught["number"] - 2]["predicted_label"] == "oil prices"
    guessed = [
        pair
        for pair in zip(ours, repeated, strict=True)
        if pair[0].pop("predicted_answered") == "false"
    ]
    assert all(own == again for own, again in guessed)
    kept = [bool(own["predicted_label"]) for own, _ in guessed if own["body"]]
    assert 0 < np.mean(kept) == pytest.approx(state["checks"]["automated"]) and not all(kept)
    assert tickets.read_bytes() == content


def test_saving_replaces_only_a_save_and_only_when_told(ui, tickets, tmp_path):
    ui.do("Save", folder=str(tmp_path / "teams"))
    assert ui.send("Save", folder=str(tmp_path / "teams")).status_code == 412
    ui.do("Save", folder=str(tmp_path / "teams"), replace=True)
    for action, folder in (("Save", tickets.parent), ("Save", tickets), ("Export", tickets)):
        options = {"replace": True} if action == "Save" else {}
        assert ui.send(action, folder=str(folder), **options).status_code == 400
    assert [path.name for path in tickets.parent.iterdir()] == ["tickets.csv"]


def test_two_servers_on_one_file_lose_nothing(start_ui, ui, tickets):
    other = start_ui(tickets)
    ui.do("AnswerRow", row=0, labels=[0])
    other.do("AnswerRow", row=1, labels=[1])
    ui.do("AddLabels", names=["film"])
    state = start_ui(tickets).state()
    assert (state["answers"], len(state["labels"])) == (2, 4)


def test_answers_outlast_a_change_to_the_file(start_ui, ui, tickets):
    row = answer(ui, [2])
    header, *lines = tickets.read_text().splitlines()
    tickets.write_text("\n".join([header, "99,a new film", *reversed(lines)]))
    assert "has changed" in ui.send("Download", suffix=".csv").json()["error"]
    assert row["text"] in [row["text"] for row in start_ui(tickets).rows(show="answered", label=2)]


def test_a_damaged_job_is_named_and_left_alone(start_ui, ui, tickets):
    path = ui.space.store.folder / ui.space.id / "job.json"
    path.write_text("{")
    with pytest.raises(ValueError, match=r"job\.json is damaged"):
        start_ui(tickets)
    assert path.read_text() == "{"


def test_work_starts_on_part_of_a_file_and_reading_stops_and_goes_on(gate, start_ui, tickets):
    ui = start_ui(tickets, wait=False)
    wait_until(lambda: ui.state()["encoding"]["ready"] == 16)
    asked = ui.do("AddLabels", names=LABELS)["question"]
    stopped = ui.do("Encode", running=False)
    assert (
        not stopped["encoding"]["running"] and len(ui.rows()) == stopped["encoding"]["ready"] < 62
    )
    assert "read first" in ui.send("Download", suffix=".csv").json()["error"]
    gate.set()
    ui.do("Encode", running=True)
    ui.wait_until_read()
    assert ui.state()["question"]["row"] == asked["row"]
    pile = ui.space.encoder.pile
    np.testing.assert_allclose(pile.features.values, ui.space.model.embed(pile.texts), atol=1e-4)
    assert len(pile) == 62


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "text", "twice"], [1, "oil rises", "=A2*2"], [2, "the team won", "=A3*2"]):
        book.active.append(row)
    book.save(content)
    return content.getvalue()


TWO_ROWS = pd.DataFrame({"text": ["oil rises", "the team won"]})


@pytest.mark.parametrize(
    ("files", "suffix", "read"),
    [
        ({"a.xlsx": workbook()}, ".xlsx", pd.read_excel),
        ({"a.parquet": TWO_ROWS.to_parquet()}, ".parquet", pd.read_parquet),
        (
            {"a.json": TWO_ROWS.to_json(orient="records").encode()},
            ".jsonl",
            lambda file: pd.read_json(file, lines=True),
        ),
        (
            {"a.tsv.gz": gzip.compress(b"text\noil rises\nthe team won")},
            ".tsv.gz",
            lambda file: pd.read_table(file, compression="gzip"),
        ),
        ({"a/1.txt": b"oil rises", "a/more/2.txt": b"the team won"}, ".csv", pd.read_csv),
    ],
    ids=["xlsx", "parquet", "json", "packed", "folder"],
)
def test_an_upload_comes_back_in_its_own_format(start_ui, files, suffix, read):
    ui = start_ui()
    ui.do("AddLabels", names=["=oil"])  # Those that were tried come along.
    assert upload(ui, files).json()["file"]["suffixes"][0] == suffix
    for row in ui.rows():
        ui.do("AnswerRow", row=row["row"], labels=[0])
    table = read(io.BytesIO(ui.send("Download", suffix=suffix).content))
    assert list(table["text"]) == list(TWO_ROWS["text"])
    assert set(table["predicted_label"]) == {"'=oil" if "sv" in suffix else "=oil"}


def test_tried_labels_go_to_the_first_file_that_can_be_read_and_no_other(start_ui, tickets):
    ui = start_ui()
    ui.do("AddLabels", names=LABELS)
    assert not start_ui(tickets).state()["labels"]
    counts = [len(upload(ui, {"a.txt": text}).json()["labels"]) for text in (b"", b"oil", b"film")]
    assert counts == [3, 3, 0] and not start_ui().state()["labels"]


def test_columns_are_offered_where_none_is_obvious_and_the_command_names_them(start_ui, tmp_path):
    ui = start_ui()
    line = {"id": 1, "predicted_label": "x", "mail": {"subject": "oil", "words": "the team won"}}
    file = upload(ui, {"-a.jsonl": json.dumps(line).encode()}).json()["file"]
    assert [each["key"] for each in file["columns"]][2:] == ["mail.subject", "mail.words"]
    assert not (file["problem"] or ui.rows())
    reading = {"columns": ["mail.subject", "mail.words"], "layout": {"encoding": "utf-8"}}
    ui.do("Reopen", id=file["id"], reading=reading)
    ui.wait_until_read()
    ui.do("AddLabels", names=LABELS)
    assert [row["text"] for row in ui.rows()] == ["oil\nthe team won"]
    assert "predicted2_label" in download(ui)[0]
    assert shlex.split(ui.do("Save", folder=str(tmp_path / "saved"))["command"])[2:7] == [
        *("./-a.jsonl", "--column=mail.subject", "--column=mail.words"),
        *("--encoding=utf-8", "--prefix=predicted2_"),
    ]


def test_a_file_that_cannot_be_read_says_why(start_ui, monkeypatch):
    ui = start_ui()
    monkeypatch.setattr(user_file, "MAX_ROWS", 2)
    for content, message in ((b"", "some text in a.txt"), (b"a\nb\nc", "at most 2 rows")):
        assert message in upload(ui, {"a.txt": content}).json()["file"]["problem"]


def test_an_upload_stays_in_its_folder_until_it_is_forgotten(start_ui, tmp_path):
    ui = start_ui()
    for name in ("../a.txt", "a/../../b.txt", str(tmp_path / "c.txt")):
        assert upload(ui, {name: b"oil"}).status_code == 400
    assert upload(ui, {"a.txt": b"oil", "b.txt": b"film"}).status_code == 400
    assert not list(tmp_path.rglob("*.txt"))
    id = upload(ui, {"a.txt": b"oil"}).json()["file"]["id"]
    assert [each["name"] for each in ui.do("RecentFiles")] == ["a.txt"]
    assert ui.do("Forget", id=id)["file"] is None
    assert not list(tmp_path.rglob("*.txt")) and not ui.do("RecentFiles")


def test_a_tab_that_shows_another_file_changes_nothing(ui):
    stale = f"/api/AnswerRow?opening={ui.space.opening}"
    upload(ui, {"a.txt": b"oil"})
    assert ui.client.post(stale, json={"row": 0, "labels": []}).status_code == 409


def test_only_its_own_page_may_call(ui):
    refused = {
        401: [{"Authorization": ""}, {"Authorization": "Bearer sesam"}],
        403: [
            {"Host": "example.org"},
            {"Origin": "http://example.org"},
            {"Origin": "http://127.0.0.1:1"},
        ],
    }
    for status, cases in refused.items():
        for headers in cases:
            assert ui.client.get("/api/state", headers=headers).status_code == status
            for action in ("Upload", "Download", "UndoLabels"):
                assert ui.client.post(f"/api/{action}", headers=headers).status_code == status
    page = ui.client.get("/", headers={"Authorization": ""})
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "sesame" not in page.text
