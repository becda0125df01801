"""Training text: a hub data set, a folder, a file, or the manual that comes with Python."""

import hashlib
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jaxwm.cache import cache_dir
from jaxwm.errors import JaxwmError
from jaxwm.text.documents.source import decode
from jaxwm.text.vocabulary import Vocabulary

PYTHON_MANUAL = "python-manual"
_SPLIT_NAMES = {"train": ("train",), "valid": ("valid", "validation"), "test": ("test",)}


@dataclass(frozen=True)
class Corpus:
    """Three streams of text. `valid` is for tuning, and `test` for reporting only."""

    train: str
    valid: str
    test: str


def load_corpus(name: str, subset: str = "", path: str = "") -> Corpus:
    """Reads `path` if it is given, and otherwise the data set `name`."""
    if path:
        splits = _local_splits(Path(path))
    elif name == PYTHON_MANUAL:
        splits = _split(_python_manual())
    else:
        splits = _hub_splits(name, subset)
    return Corpus(*map(_clean, splits))


def load_test_text(path: str) -> str:
    """The test split of a folder that has one; otherwise all the text at `path`."""
    files = _text_files(Path(path))
    return _clean(" ".join(map(_read, _split_files(files)[2:] or files)))


def token_stream(text: str, vocabulary: Vocabulary) -> np.ndarray:
    """The text's ids, mapped from a cached file."""
    digest = hashlib.sha256(text.encode())
    digest.update("\n".join(vocabulary.pieces).encode())
    path = cache_dir("tokens") / f"{digest.hexdigest()[:24]}.int32"
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            for chunk in vocabulary.encode_chunks(text):
                partial.write(chunk.ids.tobytes())
        Path(partial.name).replace(path)
    return np.memmap(path, np.int32, "r") if path.stat().st_size else np.zeros(0, np.int32)


def _clean(text: str) -> str:
    """Joins lines and undoes WikiText's escapes."""
    return (
        re.sub(r" @([-,.])@ ", r"\1", re.sub(r"\s+", " ", text)).replace("<unk>", "[UNK]").strip()
    )


def _read(file: Path) -> str:
    try:
        return decode(file.read_bytes()).text
    except (OSError, JaxwmError) as error:
        raise JaxwmError(f"Cannot read '{file}': {error}") from error


def _text_files(path: Path) -> list[Path]:
    if not path.exists():
        raise JaxwmError(f"The data path '{path}' does not exist.")
    files = sorted(path.rglob("*.txt")) if path.is_dir() else [path]
    if not files:
        raise JaxwmError(f"The folder '{path}' holds no .txt file.")
    return files


def _split_files(files: list[Path]) -> list[Path]:
    """The train, valid and test files, or none if the folder is not split."""
    by_name = {file.stem.lower(): file for file in files}
    found = {
        split: by_name[name]
        for split, names in _SPLIT_NAMES.items()
        for name in names
        if name in by_name
    }
    if len(found) == 2:
        (missing,) = _SPLIT_NAMES.keys() - found.keys()
        raise JaxwmError(f"The folder '{files[0].parent}' has two splits but no {missing}.txt.")
    return list(found.values()) if len(found) == 3 else []


def _local_splits(path: Path) -> list[str]:
    files = _text_files(path)
    return list(map(_read, _split_files(files))) or _split(" ".join(map(_read, files)))


def _split(text: str) -> list[str]:
    """Cuts one text 80/10/10, at spaces."""
    text = _clean(text)
    first, second = (text.rfind(" ", 0, int(share * len(text))) + 1 for share in (0.8, 0.9))
    return [text[:first], text[first:second], text[second:]]


def _hub_splits(name: str, subset: str) -> list[str]:
    import datasets

    try:
        data = datasets.load_dataset(name, subset or None)
        return [" ".join(data[split]["text"]) for split in ("train", "validation", "test")]
    except Exception as error:  # datasets raises many unrelated types, its HTTP client's too.
        cause = str(error).strip().partition("\n")[0]
        raise JaxwmError(
            f"Cannot load train, validation and test text from the data set '{name}': {cause}\n"
            "To use text on this machine, pass --config.data.path=FOLDER."
        ) from error


def _python_manual() -> str:
    """The distinct prose paragraphs of `help()`'s topics."""
    from pydoc_data.topics import topics

    paragraphs = (" ".join(p.split()) for topic in topics.values() for p in topic.split("\n\n"))
    prose = [p for p in paragraphs if re.fullmatch(r"[A-Z][^=|>{]{80,}[.:]", p)]
    return " ".join(dict.fromkeys(prose)).replace('"', "").replace("*", "")
