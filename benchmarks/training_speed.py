"""A training step and the teacher's targets, against PyTorch. Each side has its own process.

    python -m benchmarks.training_speed CORPUS [--only small|paper|teacher] [--batch N]

The steps take real text and random teacher targets, since their values cost nothing.
"""

import argparse
import concurrent.futures
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tabulate import tabulate

from jaxwm.memory import keep_freed_memory

PARTS = ("small", "paper", "teacher")
_RECIPES = {"small": "wt2_small.py", "paper": "wt2_bpt005.py"}
_SECONDS = 10.0  # Each side is timed for at least this long, and at least twice.
_MATMUL_SIZE = 2048


class Timing(NamedTuple):
    """The median call, what the first took beyond that, and the peak memory in GB."""

    seconds: float
    compiling: float
    memory: float


def timed(work: Callable[[], object], device_memory: Callable[[], int] = lambda: 0) -> Timing:
    times: list[float] = []
    while len(times) < 3 or sum(times[1:]) < _SECONDS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    median = statistics.median(times[1:])
    peak = device_memory() or 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Timing(median, max(times[0] - median, 0), peak / 1e9)


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls in a fresh process, so that its peak memory is its own. Both sides get our malloc."""
    context = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, context, keep_freed_memory) as pool:
        return pool.submit(function, *arguments).result()


def prepare(recipe: str, corpus: str, batch: int) -> tuple[Any, dict, dict, bool]:
    """The config, one batch, the token tables, and whether the step multiplies in bfloat16."""
    from jaxwm.game.config import load_recipe
    from jaxwm.game.devices import Devices
    from jaxwm.game.material import Material
    from jaxwm.game.networks import Networks
    from jaxwm.text.corpus import load_corpus
    from jaxwm.text.vocabulary import Vocabulary

    config = load_recipe(Path(__file__).parents[1] / "configs" / recipe)
    config.batch = batch or config.batch
    vocabulary, weight = Vocabulary.of_model(config.teacher.model), config.loss.distillation
    config.loss.distillation = 0.0
    material = Material(config, load_corpus("", path=corpus), vocabulary)
    arrays = material.batches(Devices())[0]._asdict()
    config.loss.distillation = weight
    shape, rng = (*arrays["ids"].shape, config.teacher.top), np.random.default_rng(0)
    arrays["teacher_ids"] = rng.integers(len(vocabulary), size=shape, dtype=np.int32)
    arrays["teacher_probs"] = np.full(shape, 1 / config.teacher.top, np.float32)
    del arrays["guesses"]
    shortlist = material.shortlist()
    tables = {"punctuation": vocabulary.punctuation, **(shortlist._asdict() if shortlist else {})}
    half = Networks(config, vocabulary, shortlist, True).watermarker.shape.dtype.itemsize == 2
    return config, arrays, tables, half


def our_step(config: Any, arrays: dict, tables: dict, _: bool) -> Timing:
    import jax

    from jaxwm.game.batches import Batch
    from jaxwm.game.devices import Devices
    from jaxwm.game.networks import Networks
    from jaxwm.game.players import init_state
    from jaxwm.game.shortlist import Shortlist
    from jaxwm.game.step import pmapped_step
    from jaxwm.text.vocabulary import Vocabulary

    shortlist = Shortlist(tables["forward"], tables["reverse"]) if "forward" in tables else None
    networks = Networks(config, Vocabulary.of_model(config.teacher.model), shortlist, True)
    devices = Devices(1)
    step, state = pmapped_step(networks, 1000, devices), init_state(networks, 1000, 0)
    state, weights = devices.replicate((state, config.loss.to_dict()))

    def work() -> None:
        nonlocal state
        state = jax.block_until_ready(step(state, devices.shard(Batch(**arrays)), weights))[0]

    return timed(work, _jax_memory)


def peer_step(config: Any, arrays: dict, tables: dict, half: bool) -> tuple[Timing, int]:
    """Also counts the floating-point operations of a step's matrix products."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from benchmarks.peer_step import PeerGame

    game = PeerGame(config, tables, half)
    timing = timed(lambda: game.step(arrays), torch.cuda.max_memory_allocated)
    with FlopCounterMode(display=False) as counter:
        game.step(arrays)
    return timing, counter.get_total_flops()


def matmul_peak(half: bool) -> float:
    """Operations a second in one large product."""
    import jax
    import jax.numpy as jnp

    size = _MATMUL_SIZE * (1 if jax.default_backend() == "cpu" else 4)
    square = jax.random.normal(jax.random.key(0), (size, size), "bfloat16" if half else "float32")
    product = jax.jit(lambda x: jnp.dot(x, x, preferred_element_type=jnp.float32))
    return 2 * size**3 / timed(lambda: product(square).block_until_ready()).seconds


def _teacher_queries() -> tuple[Any, list[tuple[np.ndarray, np.ndarray]]]:
    from jaxwm.game.config import paper_config
    from jaxwm.game.distillation import BLOCK

    teacher, rng = paper_config().teacher, np.random.default_rng(0)
    masked = np.arange(0, BLOCK, teacher.stride)
    return teacher, [(rng.integers(1000, 20_000, BLOCK), masked) for _ in range(16)]


def our_teacher() -> Timing:
    from jaxwm.game.distillation import predict_masked
    from jaxwm.nets.masked_lm import load_masked_lm

    teacher, queries = _teacher_queries()
    inputs = load_masked_lm(teacher.model), queries, teacher.top, len(queries[0][1])
    return timed(lambda: list(predict_masked(*inputs)), _jax_memory)


def peer_teacher() -> Timing:
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    (teacher, queries), device = _teacher_queries(), "cuda" if torch.cuda.is_available() else "cpu"
    model = AutoModelForMaskedLM.from_pretrained(teacher.model).to(device).eval()
    tokenizer = AutoTokenizer.from_pretrained(teacher.model)
    ids = torch.tensor([[tokenizer.cls_token_id, *q[0], tokenizer.sep_token_id] for q in queries])
    ids[:, queries[0][1] + 1] = tokenizer.mask_token_id

    @torch.inference_mode()
    def work() -> object:
        logits = model(ids.to(device)).logits[ids == tokenizer.mask_token_id]
        return [part.cpu() for part in logits.topk(teacher.top)]

    return timed(work, torch.cuda.max_memory_allocated)


def _jax_memory() -> int:
    import jax

    return (jax.local_devices()[0].memory_stats() or {}).get("peak_bytes_in_use", 0)


def rows(part: str, corpus: str, batch: int) -> Iterator[tuple[str, float, float, float]]:
    """What was measured, our figure, the other side's, and their ratio."""
    if part == "teacher":
        ours, theirs = apart(our_teacher), apart(peer_teacher)
    else:
        inputs = apart(prepare, _RECIPES[part], corpus, batch)
        ours, (theirs, operations) = apart(our_step, *inputs), apart(peer_step, *inputs)
        rate, peak = operations / ours.seconds / 1e9, apart(matmul_peak, inputs[-1]) / 1e9
        yield f"{part}: GFLOP/s, against the matmul peak", rate, peak, rate / peak
    yield f"{part}: seconds (speed-up)", ours.seconds, theirs.seconds, theirs.seconds / ours.seconds
    yield f"{part}: peak GB", ours.memory, theirs.memory, ours.memory / theirs.memory
    yield f"{part}: seconds to compile", ours.compiling, theirs.compiling, float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="a folder of WikiText-2, or any text")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--batch", type=int, default=0, help="in place of each recipe's")
    args = parser.parse_args()
    for part in args.only or PARTS:
        table = rows(part, args.corpus, args.batch)
        print(tabulate(table, ["Work", "jaxwm", "Other", "Ratio"], "github", ".3g"), flush=True)


if __name__ == "__main__":
    main()
