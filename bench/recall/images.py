"""Write the embeddings of a small image network, unless they exist: images.py OUTDIR

A perceptron with two hidden layers learns the ten classes of Fashion-MNIST (Zalando, MIT licence).
An image's embedding is its last hidden layer: 512 numbers after a ReLU, so none is negative and many are 0.
The items are the training images, and the queries are test images. It takes a few seconds.
"""
import gzip
import sys
from pathlib import Path

import numpy as np

FASHION = Path("/usr/share/datasets/fashion-mnist")
WIDTHS = 784, 512, 512, 10
QUERIES, EPOCHS, BATCH, RATE = 1000, 3, 200, 0.15


def read(name, header):
    return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header)


def pixels(part):
    return read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, WIDTHS[0]) / np.float32(255) - np.float32(0.3)


def hidden(weights, rows):
    """Return the input and each hidden layer."""
    layers = [rows]
    for matrix in weights[:-1]:
        layers.append(np.maximum(layers[-1] @ matrix, 0))
    return layers


def train(rows, labels):
    """Descend the gradient of the cross entropy."""
    rng = np.random.default_rng(1)
    weights = [rng.normal(0, (2 / shape[0]) ** 0.5, shape).astype(np.float32) for shape in zip(WIDTHS, WIDTHS[1:])]
    for _ in range(EPOCHS):
        for batch in rng.permutation(len(rows)).reshape(-1, BATCH):
            layers = hidden(weights, rows[batch])
            scores = layers[-1] @ weights[-1]
            error = np.exp(scores - scores.max(1, keepdims=True))
            error /= error.sum(1, keepdims=True)
            error[np.arange(BATCH), labels[batch]] -= 1
            for matrix, layer in zip(weights[::-1], layers[::-1]):
                step = layer.T @ error
                error = error @ matrix.T * (layer > 0)
                matrix -= RATE / BATCH * step
    return weights


def main(outdir):
    if (outdir / "images.query.npy").exists():  # the last to be written
        return
    base, tests = pixels("train"), pixels("t10k")
    weights = train(base, read("train-labels-idx1-ubyte.gz", 8))
    embeddings = hidden(weights, tests)[-1]
    right = (embeddings @ weights[-1]).argmax(1) == read("t10k-labels-idx1-ubyte.gz", 8)
    print(f"the network tells the class of {right.mean():.0%} of the test images", file=sys.stderr)
    np.save(outdir / "images.base.npy", hidden(weights, base)[-1])
    np.save(outdir / "images.query.npy", embeddings[:QUERIES])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
