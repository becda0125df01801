"""Algorithm 1 in plain PyTorch: one round of play for all players, fused Adam, and autocast."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from ml_collections import ConfigDict
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.peer_nets import Discriminator, Mine, Rewriter, Watermarker


class Choice(NamedTuple):
    """Hard tokens, and the straight-through one-hot over the options that chose them."""

    ids: Tensor
    one_hot: Tensor
    candidates: Tensor | None

    def embed(self, table: Tensor) -> Tensor:
        if self.candidates is None:
            return self.one_hot @ table
        rows = functional.embedding(self.candidates, table)
        return torch.einsum("btc,btcd->btd", self.one_hot, rows)


def log_prob(log_probs: Tensor, candidates: Tensor | None, ids: Tensor) -> tuple[Tensor, Tensor]:
    """Of `ids` [B, T, K], and which of them are options."""
    if candidates is None:
        return log_probs.gather(-1, ids), torch.ones_like(ids, dtype=torch.bool)
    match = (ids[..., None] == candidates[:, :, None]) & (log_probs > -1e8)[:, :, None]
    return (match * log_probs[:, :, None]).sum(-1), match.any(-1)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


class PeerGame:
    """`tables` holds the vocabulary's `punctuation`, and any shortlist's two tables."""

    def __init__(self, config: ConfigDict, tables: Mapping[str, np.ndarray], half: bool) -> None:
        self.config, self.half = config, half
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.tables = {name: torch.as_tensor(t, device=self.device) for name, t in tables.items()}
        size = len(tables["punctuation"])
        self.marker = Watermarker(config, size)
        self.attacker = Rewriter(config.attacker.net, size, config.shortlist.reverse_size, 4.0)
        self.judge, self.mines = Discriminator(config), (Mine(config), Mine(config))
        self.optimizers = {
            net: torch.optim.Adam(
                net.to(self.device).parameters(), 1e-4, weight_decay=config.optim.l2, fused=True
            )
            for net in (self.marker, self.attacker, self.judge, *self.mines)
        }
        self.averages = {mine: torch.ones((), device=self.device) for mine in self.mines}

    def step(self, arrays: Mapping[str, np.ndarray]) -> float:
        batch = {name: torch.as_tensor(array, device=self.device) for name, array in arrays.items()}
        # The weights move within the step, so their casts must not be cached.
        with torch.autocast(self.device, torch.bfloat16, self.half, cache_enabled=False):
            loss = self._play(batch)
        self._update(self.marker, loss)
        return loss.item()

    def _play(self, batch: Mapping[str, Tensor]) -> Tensor:
        config, marker, weights = self.config, self.marker, self.config.loss
        ids, valid, frozen = batch["ids"].long(), batch["valid"], batch["must_copy"]
        message = torch.randint(2, (len(ids), config.bits), device=self.device)
        wanted, candidates = 2.0 * message - 1, self._candidates("forward", ids)
        log_probs, encoding = marker.encode(ids, valid, frozen, candidates, wanted)
        marked = self._choose(log_probs, candidates, sample=True)
        reverse = self._candidates("reverse", marked.ids)
        # A copy, since the attacker moves before the encoder's gradient has passed through it.
        before = {name: p.detach().clone() for name, p in self.attacker.named_parameters()}
        inputs = marked.embed(before["table"]), marked.ids, valid, reverse, frozen
        belief = torch.func.functional_call(self.attacker, before, inputs)
        attacked = self._choose(belief, reverse, config.attacker.sample)
        undone = log_prob(belief.detach(), reverse, ids[..., None])[0].exp()[..., 0]
        chosen = log_prob(log_probs, candidates, marked.ids[..., None])[0][..., 0]
        exposure = masked_mean(undone * (marked.ids != ids) * chosen, valid)
        s = functional.embedding(ids, marker.table.detach())
        x, y = marked.embed(marker.table), attacked.embed(marker.table)

        for mine, text in zip(self.mines, (y.detach(), s), strict=True):
            for _ in range(config.mine.iterations):
                joint, log_mean = mine(encoding.detach(), text, valid)
                self.averages[mine].lerp_(log_mean.detach().exp(), config.mine.average)
                self._update(mine, log_mean.exp() / self.averages[mine] - joint)
        for _ in range(config.discriminator.iterations):
            self._update(self.judge, self._judged(s, x.detach(), valid, wanted))
        for _ in range(config.attacker.iterations):
            seen = functional.embedding(marked.ids, self.attacker.table)
            belief = self.attacker(seen, marked.ids, valid, reverse, frozen)
            found = log_prob(belief, reverse, ids[..., None])[0][..., 0]
            self._update(self.attacker, masked_mean(-found, valid))

        for opponent in (self.judge, *self.mines):
            opponent.requires_grad_(False)
        uy, us = (mine(encoding, t, valid) for mine, t in zip(self.mines, (y, s), strict=True))
        hinge = (2 * math.log(2) - self._judged(s, x, valid, wanted) - config.d1).relu()
        for opponent in (self.judge, *self.mines):
            opponent.requires_grad_(True)
        loss = weights.payoff * (us[0] - us[1] - uy[0] + uy[1]) + weights.hinge * hinge
        loss = loss + self._message_loss(x, valid, message) + self._message_loss(y, valid, message)
        return loss + weights.exposure * exposure + self._text_loss(log_probs, candidates, batch)

    def _message_loss(self, received: Tensor, valid: Tensor, message: Tensor) -> Tensor:
        bits, label = self.marker.decode(received, valid)
        number = (message << torch.arange(message.shape[1], device=self.device)).sum(1)
        bit_loss = functional.binary_cross_entropy_with_logits(bits, message.float())
        weights = self.config.loss
        return weights.bits * bit_loss + weights.label * functional.cross_entropy(label, number)

    def _text_loss(
        self, log_probs: Tensor, candidates: Tensor | None, batch: Mapping[str, Tensor]
    ) -> Tensor:
        ids, valid, probs = batch["ids"].long(), batch["valid"], batch["teacher_probs"]
        asked = torch.cat([ids[..., None], batch["teacher_ids"]], -1)
        scores, found = log_prob(log_probs, candidates, asked)
        copy, mass = -scores[..., 0], (probs * found[..., 1:]).sum(-1)
        soft = -(probs * scores[..., 1:]).sum(-1) / mass.clamp(min=1e-9)
        punctuation = self.tables["punctuation"][ids]
        taught = valid & ~batch["must_copy"] & (punctuation | (probs[..., 0] > 0))
        distillation = masked_mean(torch.where(punctuation | (mass == 0), copy, soft), taught)
        weights = self.config.loss
        return (
            weights.reconstruction * masked_mean(copy, valid) + weights.distillation * distillation
        )

    def _judged(self, original: Tensor, marked: Tensor, valid: Tensor, wanted: Tensor) -> Tensor:
        real, fake = (self.judge(text, valid, wanted) for text in (original, marked))
        return (functional.softplus(-real) + functional.softplus(fake)).mean()

    def _candidates(self, table: str, ids: Tensor) -> Tensor | None:
        return self.tables[table][ids].long() if table in self.tables else None

    def _choose(self, log_probs: Tensor, candidates: Tensor | None, sample: bool) -> Choice:
        if sample:
            one_hot = functional.gumbel_softmax(log_probs, self.config.gumbel_temperature, True)
        else:
            soft = (log_probs / self.config.gumbel_temperature).softmax(-1)
            one_hot = functional.one_hot(soft.argmax(-1), soft.shape[-1]) + soft - soft.detach()
        place = one_hot.argmax(-1, keepdim=True)
        ids = place if candidates is None else candidates.gather(-1, place)
        return Choice(ids[..., 0], one_hot, candidates)

    def _update(self, net: nn.Module, loss: Tensor) -> None:
        with torch.autocast(self.device, enabled=False):
            loss.backward()
        if self.config.optim.clip:
            nn.utils.clip_grad_norm_(net.parameters(), self.config.optim.clip)
        self.optimizers[net].step()
        self.optimizers[net].zero_grad()
