"""What a config's game is played on: its tokens, the teacher's targets, and batches of both."""

import functools
import hashlib

from ml_collections import ConfigDict

from jaxwm.game.batches import MEAN_LENGTH, Batches, require_batch
from jaxwm.game.devices import Devices
from jaxwm.game.distillation import TeacherTargets, Teaching
from jaxwm.game.shortlist import Shortlist, build_shortlist
from jaxwm.text.corpus import Corpus, token_stream
from jaxwm.text.vocabulary import Vocabulary


class Material:
    """Checks at once that the corpus fills a batch. The teacher is only asked when needed."""

    def __init__(self, config: ConfigDict, corpus: Corpus, vocabulary: Vocabulary) -> None:
        self.config, self.vocabulary = config, vocabulary
        self.stream = token_stream(corpus, "train", vocabulary)
        require_batch(self.stream, config.batch, config.data.max_length)
        self.digest = hashlib.sha256(self.stream.data).hexdigest()[:24]
        per_epoch = len(self.stream) // (config.batch * MEAN_LENGTH)
        self.steps = config.steps or config.epochs * max(per_epoch, 1)

    def shortlist(self) -> Shortlist | None:
        size, reverse_size = self.config.shortlist.size, self.config.shortlist.reverse_size
        return build_shortlist(self._targets, self.vocabulary, size, reverse_size) if size else None

    def batches(self, devices: Devices) -> Batches:
        config = self.config
        stream, targets = self.stream, self._targets if config.loss.distillation else None
        guesses = self._guesses if config.side_info == "locations" else None
        return Batches(
            stream[: guesses.covered] if guesses else stream,
            self.vocabulary,
            size=config.batch,
            length=config.data.max_length,
            mask=config.must_copy,
            seed=[config.seed],
            targets=targets,
            guesses=guesses,
            own=devices.own_rows(config.batch),
        )

    @functools.cached_property
    def _targets(self) -> TeacherTargets:
        return self._taught(self.config.teacher.passes)

    @functools.cached_property
    def _guesses(self) -> TeacherTargets:
        """K = Loc needs the teacher's guess at every token that may change."""
        return self._taught(self.config.teacher.stride)

    def _taught(self, passes: int) -> TeacherTargets:
        teacher = self.config.teacher
        teaching = Teaching(
            teacher.model,
            teacher.top,
            teacher.temperature,
            teacher.stride,
            passes,
            swappable_only=self.config.must_copy,
        )
        return TeacherTargets(teaching, self.stream, self.vocabulary, teacher.share)
