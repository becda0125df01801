import json
import sys

import pytest

from jaxwm.attacks.exchange import exporter
from jaxwm.attacks.named import named_attack
from jaxwm.attacks.paraphrase import by_sentence
from jaxwm.errors import JaxwmError

TEXT = " ".join(f"w{n}" for n in range(4000))


@pytest.mark.parametrize("kind, growth", [("delete", -400), ("insert", 400), ("substitute", 0)])
def test_edits_happen_at_their_rate(kind, growth):
    [attacked] = named_attack(kind, rate=0.1)([TEXT])
    assert len(attacked.split()) - 4000 == pytest.approx(growth, abs=60)
    assert [attacked] == named_attack(kind, rate=0.1)([TEXT])
    assert [attacked] != named_attack(kind, rate=0.1, seed=1)([TEXT])
    assert named_attack(kind, rate=0.0)([TEXT, ""]) == [TEXT, ""]


def test_a_substitute_is_another_word_and_punctuation_stays():
    assert named_attack("substitute", rate=1.0)(["yes, no!"]) == ["no, yes!"]


def test_a_function_is_found_in_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "shouting.py").write_text("loud = str.upper\ndef broken(text): return 1 / 0\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert named_attack("shouting:loud")(["a b"]) == ["A B"]
    with pytest.raises(JaxwmError, match="shouting:broken.*ZeroDivisionError"):
        named_attack("shouting:broken")(["a b"])


@pytest.mark.parametrize(
    "name, settings, cause",
    [
        ("delet", {}, "Unknown attack"),
        ("delete", {"rate": 5.0}, "between 0 and 1"),
        ("no_such_module:f", {}, "No module named"),
        ("math:pi", {}, "not a function"),
        ("absent.jsonl", {}, "Cannot read"),
    ],
)
def test_bad_settings_name_their_cause(name, settings, cause):
    with pytest.raises(JaxwmError, match=cause):
        named_attack(name, **settings)


def test_exported_texts_come_back_edited_in_any_order(tmp_path):
    path, texts = tmp_path / "marked.jsonl", ["café\u2028one", "two\nlines"]
    assert exporter(path)(texts) == texts
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    lines = [json.dumps({**r, "text": r["text"] + " more"}) for r in reversed(records)]
    path.write_bytes("\r\n".join([*lines, ""]).encode("utf-8-sig"))
    assert named_attack(str(path))(texts) == [text + " more" for text in texts]
    with pytest.raises(JaxwmError, match="lacks 1 of the 2"):
        named_attack(str(path))([texts[0], "another marking"])
    with pytest.raises(JaxwmError, match="may hold edits"):
        exporter(path)


@pytest.mark.parametrize("line", ["{", "[]", '{"id": "0"}', '{"version": 2}'])
def test_a_damaged_line_is_named(tmp_path, line):
    (path := tmp_path / "edited.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(JaxwmError, match="Line 2"):
        named_attack(str(path))


def test_a_paraphrase_rewrites_each_sentence_in_its_place():
    attack = by_sentence(lambda sentences: [f"<{sentence}>" for sentence in sentences])
    assert attack(["It was 3.5 m long. So?", ""]) == ["<It was 3.5 m long.> <So?>", ""]
