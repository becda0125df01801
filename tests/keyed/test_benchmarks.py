import argparse

import pytest

from benchmarks import keyed_changes, keyed_weights
from jaxwm.schemes.keyed.lexicon import Lexicon


def test_weights_follow_how_often_a_member_was_chosen(agreeable):
    source = "format 1\n<amid, >among ; sure ; weights 1 1  # Dated.\nbig,\n  large ; sure\n"
    text = "It lay among the reeds. So it goes, as they all say there. " * 50
    for _ in range(2):
        lexicon = Lexicon.parse(source)
        source = keyed_weights.rewrite(source, keyed_weights.estimate(lexicon, [text], agreeable))
    assert source.count("weights") == 2 and "# Dated." in source
    amid, among, big, large = (m.weight for s in Lexicon.parse(source).sets for m in s.members)
    assert among == 0 < amid and big == large > 12


def test_labels_are_tallied_by_genre_and_none_may_be_missing(tmp_path, capsys):
    file = tmp_path / "changes.tsv"
    rows = ["number\tgenre\tchange\tlabel", '1\tnews\t"a\tFine', "2\tnovel\tb\twrong"]
    file.write_text("\n".join(rows))
    keyed_changes.tally(argparse.Namespace(file=file))
    table = capsys.readouterr().out
    assert "| news | 1 | 100.0%" in table and "| all | 2 | 50.0%" in table
    file.write_text("\n".join([*rows, "3\tnews\tc\t"]))
    with pytest.raises(SystemExit, match="Line 4"):
        keyed_changes.tally(argparse.Namespace(file=file))
