from jaxwm.nets import masked_lm
from jaxwm.schemes.keyed.choices import DEFAULT_MODEL, Gap, find_choices
from jaxwm.schemes.keyed.entries import DEFAULT_MARGIN, MARGINS
from jaxwm.schemes.keyed.judge import MaskedJudge
from jaxwm.schemes.keyed.lexicon import default_lexicon
from jaxwm.text.prose import Prose


def test_a_new_length_compiles_nothing(tiny_teacher, essay):
    heard = []
    find_choices(Prose(essay[:2000]), default_lexicon(), model=tiny_teacher)
    compiled = masked_lm._logits._cache_size()
    find_choices(
        Prose(essay), default_lexicon(), model=tiny_teacher, progress=lambda *at: heard.append(at)
    )
    assert masked_lm._logits._cache_size() == compiled > 0
    assert heard[0][0] == 0 < heard[-1][0] == heard[-1][1]


def test_a_score_does_not_depend_on_the_other_gaps(tiny_teacher):
    gap = Gap("The value ", ("is", "may be", "can"), " used [MASK] here.")
    others = [Gap("x " * n, ("for", "in"), " y") for n in range(30)]
    judge = MaskedJudge(tiny_teacher)
    assert judge([*others, gap])[-1] == judge([gap])[0]


def test_the_default_model_tells_senses_and_optional_words():
    fits, idiom, optional, wrong = MaskedJudge(DEFAULT_MODEL)(
        [
            Gap("The city has a ", ("big", "large"), " harbour and two stations."),
            Gap("The killer is still at ", ("large", "big"), ", the police say."),
            Gap("The minister ", ("said", "said that"), " the plan would go ahead."),
            Gap("She ", ("said", "said that"), " the words slowly and sat down."),
        ]
    )
    assert fits[1] - fits[0] > -DEFAULT_MARGIN > idiom[1] - idiom[0]
    assert optional[1] - optional[0] > -MARGINS["tight"] > wrong[1] - wrong[0]
