"""The result files of launch/evaluate.py and launch/attack.py."""

import pytest

from jaxwm.evaluation.flags import result_name


@pytest.mark.parametrize(
    ("data", "split", "name"),
    [
        ("", "test", "dae.json"),
        ("", "valid", "dae-valid.json"),
        ("texts/my news.txt", "test", "dae-my_news.json"),
        ("texts/my news.txt", "valid", "dae-my_news-valid.json"),
    ],
)
def test_each_text_and_split_has_its_own_file(data, split, name):
    assert result_name("dae", data, split) == name
