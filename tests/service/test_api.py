"""The routes, used as they are meant to be."""

import base64
import io
import json

import docx
import pytest

from tests.service.support import ESSAY, PARAGRAPHS, Caller, named


def test_verify_answers_as_the_command_does(press, command, tmp_path):
    marked = press.mark().json()["text"]
    for text, verdict in [(marked, "match"), (ESSAY, "no-match"), (marked[:200], "too-short")]:
        (path := tmp_path / "suspect.txt").write_text(text)
        answer = press.verify(text).json()
        assert answer["verdict"] == verdict
        assert answer == command("verify", path, "--owner", "press")[1]


def test_marking_again_gives_the_same_copy_and_one_record(press, home):
    assert press.mark().json() == press.mark().json()
    assert len(home.copies()) == 1


def test_a_file_comes_back_in_its_format(press):
    made, data = docx.Document(), io.BytesIO()
    for paragraph in PARAGRAPHS:
        made.add_paragraph(paragraph)
    made.save(data)
    copy = press.mark(None, file=base64.b64encode(data.getvalue()).decode(), name="a.docx").json()
    read = docx.Document(io.BytesIO(base64.b64decode(copy["file"])))
    assert [each.text for each in read.paragraphs] == copy["text"].strip().split("\n\n")
    [match] = press.verify(None, file=copy["file"], name="leak.docx").json()["matches"]
    assert (match["owner"], match["document"]) == ("press", "a.docx")


def test_a_review_costs_one_pass_and_its_rejections_hold(press, home, slow_model):
    slow_model.release.set()
    preview = press.mark(route="preview").json()
    decided = {"reject": [1, 2], "review": preview["review"]}
    weaker = press.mark(route="preview", **decided).json()["strength"]
    assert not home.copies()
    copy = press.mark(**decided).json()
    assert [c["span"] for c in copy["changes"]] == [c["span"] for c in preview["changes"][2:]]
    assert copy["strength"] == weaker and weaker["p_value"] > preview["strength"]["p_value"]
    assert slow_model.calls == 1


def test_a_review_holds_on_another_server_but_not_for_another_text(serve):
    first = serve()()
    review = first.mark(route="preview").json()["review"]
    second = Caller(serve()().url, first.token)
    assert second.mark(ESSAY + "More.", reject=[1], review=review).status_code == 409
    assert second.mark(reject=[1], review=review).status_code == 200


def test_a_short_text_is_marked_on_request_and_flagged(press):
    refusal = press.mark(PARAGRAPHS[0][:150])
    assert refusal.status_code == 422 and "needs about" in refusal.json()["error"]
    assert not press.mark(PARAGRAPHS[0][:150], allow_short=True).json()["strength"]["provable"]


def test_long_work_reports_progress_and_stops_when_the_caller_leaves(press, home, slow_model):
    body, accept = {"text": ESSAY, "owner": "press"}, {"Accept": "application/x-ndjson"}
    with press.post("/v1/mark", json=body, headers=accept, stream=True) as response:
        assert json.loads(next(response.iter_lines())) == {"progress": {"done": 2, "total": 5}}
    assert slow_model.stopped.wait(10)
    assert not home.copies()


def test_marks_verify_after_the_key_rotates(press, command):
    old = press.mark().json()["text"]
    command("rotate")
    new = press.mark(ESSAY + "\nThe end.\n").json()["text"]
    first, second = (press.verify(text).json()["matches"][0] for text in (old, new))
    assert first["owner"] == second["owner"] == "press" and first["key"] != second["key"]


def test_markup_stays_text_in_the_report(press):
    name = "<img src=x onerror=alert(1)>"
    assert press.post("/v1/owners", json={"name": name}).status_code == 201
    marked = press.mark(ESSAY.replace("drill", "<script>drill"), name).json()["text"]
    answer = press.verify(marked, evidence=True).json()
    report = answer["evidence"]["report"]
    assert named(answer) == [name]
    assert "&lt;img" in report and "&lt;script" in report
    assert "<img" not in report and "<script" not in report


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_the_pages_need_no_token_and_name_no_other_server(press, path):
    anyone = Caller(press.url)
    page = anyone.get(path)
    assert page.status_code == 200 and "//" not in page.text
