"""The paper's game, with every player and loss on, sized for a laptop.

python launch/train.py --config=configs/wt2_small.py

It trains in minutes. docs/training.md has its results.
"""

from ml_collections import ConfigDict

from jaxwm.game.config import paper_config


def get_config() -> ConfigDict:
    config = paper_config()
    config.update(steps=2000, batch=24, must_copy=True, carrier=True)
    config.data.max_length = 88
    config.teacher.update(stride=3, passes=1, share=0.05, embeddings=True)
    config.shortlist.update(size=8, reverse_size=12, copy_bias=6.0)
    config.net.update(
        width=32, layers=0, writer_layers=1, heads=1, hidden=64, dropout=0.0, neighbours=1
    )
    config.loss.update(
        bits=1.0, label=0.1, reconstruction=2.0, payoff=0.02, hinge=0.1, distillation=0.02
    )
    config.loss.exposure = 20.0
    config.budget.update(share=0.088, start=0.088, gain=0.03)
    config.optim.update(schedule="cosine", warmup=50, rate=1.5e-3, l2=0.0, clip=1.0)
    config.mine.update(rate=1e-3, simple=True)
    config.discriminator.rate = 1e-3
    config.attacker.net.update(
        width=32, layers=0, writer_layers=0, heads=1, hidden=96, dropout=0.0, neighbours=2
    )
    config.attacker.update(rate=1e-2, sample=False)
    config.denoiser.net.update(
        width=64, layers=0, writer_layers=0, heads=1, hidden=160, dropout=0.0, neighbours=2
    )
    config.denoiser.update(
        batch=32,
        rate=3e-3,
        warmup=50,
        word_dropout=0.0,
        check_every=500,
        check_texts=768,
        patience=1,
        tolerance=0.015,
    )
    return config
