"""Write three workloads of 300-d text vectors, unless they exist: embeddings.py OUTDIR

Word vectors are trained on two dictionaries, GCIDE (GPL) and WordNet (Princeton's licence). It
needs Debian's fasttext, and takes about five minutes. Training on two threads is not repeatable.

wordvec    the words
sentences  WordNet's definitions, each the mean of its words' unit vectors
passages   the same for a million runs of seven words
"""
import gzip
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.sparse

QUERIES, MOST = 1000, 1_000_000
TRAINING = "skipgram -dim 300 -maxn 0 -minCount 4 -epoch 3 -ws 4 -lr 0.075 -thread 2 -verbose 0"


def words(text):
    return re.findall("[a-z]+", text.lower())


def dictionary(name):
    """Unpack the package, since installing it would start a server."""
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(["apt-get", "download", "-qq", f"dict-{name}"], cwd=work, check=True)
        subprocess.run(["dpkg", "-x", next(Path(work).glob("*.deb")), work], check=True)
        return gzip.decompress(Path(work, f"usr/share/dictd/{name}.dict.dz").read_bytes()).decode("latin1")


def train(corpus):
    """Return each word's number, and the vectors."""
    with tempfile.TemporaryDirectory() as work:
        Path(work, "corpus").write_text("\n".join(map(" ".join, corpus)))
        subprocess.run(["fasttext", *TRAINING.split(), "-input", "corpus", "-output", "model"], cwd=work, check=True)
        rows = [line.split() for line in Path(work, "model.vec").read_text().splitlines()[1:]]
    return {row[0]: i for i, row in enumerate(rows)}, np.array([row[1:] for row in rows], np.float32)


def means(texts, vectors):
    """Return a vector for each distinct text of four or more word numbers."""
    texts = sorted({tuple(sorted(text)) for text in texts if len(text) >= 4})
    random.Random(1).shuffle(texts)
    del texts[MOST + QUERIES:]
    sizes = np.array(list(map(len, texts)))
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    mixes = scipy.sparse.csr_matrix((shares, np.concatenate(texts), np.r_[0, sizes.cumsum()]), (len(texts), len(vectors)))
    return mixes @ (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def main(outdir):
    def save(name, vectors):
        vectors = vectors[np.random.default_rng(1).permutation(len(vectors))]
        np.save(outdir / f"{name}.base.npy", vectors[QUERIES:])
        np.save(outdir / f"{name}.query.npy", vectors[:QUERIES])

    if (outdir / "passages.query.npy").exists():  # the last to be written
        return
    wordnet = dictionary("wn")
    gcide = re.sub(r"\\[^\\\n]*\\|\[[^\]]*\]", " ", dictionary("gcide"))  # without pronunciations and sources
    entries = gcide.split("\n\n") + re.split(r"\n(?=\S)", re.sub(r"\[(syn|ant):", " ", wordnet))
    corpus = list(filter(None, map(words, entries)))
    random.Random(1).shuffle(corpus)
    numbers, vectors = train(corpus)

    def numbered(text):
        return [numbers[word] for word in text if word in numbers]

    save("wordvec", vectors)
    definitions = re.findall(r'\d+: ([^"\[]*?)(?=["\[]|\n\S|\n +(?:\w+ )?\d+: )', wordnet)
    save("sentences", means((numbered(words(text)) for text in definitions), vectors))
    stream = numbered(word for entry in corpus for word in entry)
    save("passages", means((stream[i:i + 7] for i in range(0, len(stream), 7)), vectors))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
