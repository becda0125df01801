"""The figures printed in "A Principled Approach to Natural Language Watermarking".

Figures 3 to 6 are plots without printed values, so they have no entry here.
"""

# Four bits in so many tokens give the seven rates of Table 1.
LENGTHS = (80, 70, 60, 50, 40, 30, 20)

# Table 1, under the adaptive attack, with D1 = 0. One value for each of LENGTHS.
TABLE_1 = {
    "awt": {
        "bit_accuracy": (0.615, 0.624, 0.612, 0.605, 0.623, 0.612, 0.617),
        "meteor_drop": (0.026, 0.026, 0.028, 0.033, 0.029, 0.036, 0.048),
        "sbert_increase": (0.512, 0.487, 0.549, 0.648, 0.560, 0.638, 0.935),
    },
    "ours": {
        "bit_accuracy": (0.714, 0.702, 0.688, 0.674, 0.654, 0.623, 0.606),
        "meteor_drop": (0.057, 0.059, 0.063, 0.071, 0.070, 0.080, 0.097),
        "sbert_increase": (1.227, 1.300, 1.517, 1.777, 1.820, 2.197, 2.894),
    },
}

# Table 2, over the whole test split.
TABLE_2 = {
    "ours": {"patterns": 9671, "pattern_occurrences": 28295, "occurrences_per_pattern": 2.926},
    "no_distillation": {
        "patterns": 1546,
        "pattern_occurrences": 24531,
        "occurrences_per_pattern": 15.87,
    },
    "awt": {"patterns": 675, "pattern_occurrences": 9701, "occurrences_per_pattern": 14.37},
}

# Table 3's rates of verification, with D1 = 1, by (scheme, attack) and segment length.
TABLE_3_LENGTHS = (80, 40, 20)
TABLE_3 = {
    ("awt", "none"): (0.965, 0.949, 0.798),
    ("no_side_info", "none"): (1.000, 0.994, 0.967),
    ("awt", "dae"): (0.887, 0.817, 0.660),
    ("no_side_info", "dae"): (1.000, 0.985, 0.948),
    ("awt", "adaptive"): (0.195, 0.218, 0.243),
    ("no_side_info", "adaptive"): (0.463, 0.264, 0.140),
    ("original", "adaptive"): (0.978, 0.881, 0.611),
}

# The rule-based schemes have one rate each.
BASELINES = {
    ("cals", "none"): {"bpt": 0.076, "bit_accuracy": 1.0, "verification_rate": 1.0},
    ("if", "none"): {"bpt": 0.109, "bit_accuracy": 1.0, "verification_rate": 1.0},
    ("cals", "dae"): {"bpt": 0.076, "verification_rate": 0.930},
    ("if", "dae"): {"bpt": 0.109, "verification_rate": 0.942},
}

# From Yoo et al. (ACL 2023), on WikiText-2.
BITS_PER_CONTENT_WORD = {"cals": 0.083, "if": 0.090, "if_keyword": 0.092, "if_robust": 0.136}

SBERT_MODEL = "sentence-transformers/bert-base-nli-mean-tokens"


def published(scheme: str, attack: str, key: str, length: int | None = None) -> float | None:
    """The paper's value of a row's `key` for segments of `length` tokens, if it prints one.

    `scheme` is a name from `study.variants`.
    """
    if attack == "adaptive" and key in TABLE_1.get(scheme, ()) and length in LENGTHS:
        return TABLE_1[scheme][key][LENGTHS.index(length)]
    if key in TABLE_2.get(scheme, ()) and length == LENGTHS[0]:
        return TABLE_2[scheme][key]
    if key == "verification_rate" and (scheme, attack) in TABLE_3 and length in TABLE_3_LENGTHS:
        return TABLE_3[scheme, attack][TABLE_3_LENGTHS.index(length)]
    if key == "bits_per_content_word":
        return BITS_PER_CONTENT_WORD.get(scheme)
    return BASELINES.get((scheme, attack), {}).get(key)
