"""Write the workloads that are missing: workloads.py OUTDIR CITIES_JSON

A workload is four files, NAME.PART.npy or NAME.PART.txt. The parts are the base,
the queries, and two from which a peer's self-join is estimated: the half of the
base with even ids, and an evenly spaced sample of the odd ones.
Everything is seeded, but titles follow the package lists of the day.
"""
import functools
import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np

DICTIONARIES = Path("/usr/share/dict")
TYPOS = "/usr/lib/python3/dist-packages/codespell_lib/data/dictionary.txt"
GENOME = "/usr/share/doc/bowtie2/examples/reference/lambda_virus.fa.gz"
FASHION = Path("/usr/share/datasets/fashion-mnist")
QUERIES = 1000


def split(items, queries=QUERIES):
    return items[queries:], items[:queries]


def images(name):
    raw = gzip.decompress((FASHION / f"{name}-images-idx3-ubyte.gz").read_bytes())
    return np.frombuffer(raw, np.uint8, offset=16).reshape(-1, 28, 28).astype(np.float32)


def hexadecimal(bits):
    return [row.tobytes().hex() for row in np.packbits(bits, axis=1)]


# The headline workloads, to which the library was tuned.


def uniform(n, dim, queries=QUERIES):
    return split(np.random.default_rng([1, dim]).random((n + queries, dim), dtype=np.float32), queries)


def embed(n=100_000, dim=256, clusters=200):
    """Unit vectors in clusters, with variance 1/i along the i-th hidden axis.

    Cluster centres carry half of the variance. A random rotation hides the
    axes, so that no raw coordinate is special.
    """
    rng = np.random.default_rng([1, dim])
    centres = rng.standard_normal((clusters, dim))
    rows = centres[rng.integers(clusters, size=n + QUERIES)]
    rows += rng.standard_normal(rows.shape)
    rows /= np.sqrt(np.arange(1, dim + 1))
    rows = rows @ np.linalg.qr(rng.standard_normal((dim, dim)))[0]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return split(rows.astype(np.float32))


def fashion():
    return images("train").reshape(-1, 784), images("t10k")[:QUERIES].reshape(-1, 784)


def cities():
    """Latitudes and longitudes from GeoNames (CC BY 4.0); the queries are held out."""
    rows = [(float(r["lat"]), float(r["lng"])) for r in json.loads(Path(sys.argv[2]).read_text("utf-8"))]
    return split(np.random.default_rng(1).permutation(rows), 10_000)


def names(absent=200):
    """The cities' names. Four queries in five are one of them with a typo or two, and the fifth is none of them."""
    rng = random.Random(5)
    found = sorted({r["name"].lower() for r in json.loads(Path(sys.argv[2]).read_text("utf-8"))})
    rng.shuffle(found)
    base, queries = split(found, absent)

    def typo(name):
        at, letter = rng.randrange(len(name)), rng.choice("abcdefghijklmnopqrstuvwxyz")
        return name[:at] + rng.choice([letter, "", letter + name[at]]) + name[at + 1:] or letter

    queries += [typo(typo(n)) if rng.random() < 1 / 3 else typo(n) for n in rng.sample(base, QUERIES - absent)]
    rng.shuffle(queries)
    return base, queries


def words():
    """A large word list; the queries are real misspellings."""
    base = [w for w in (DICTIONARIES / "american-english-insane").read_text("utf-8").split() if w.isascii()]
    typos = [line.split("->")[0] for line in Path(TYPOS).read_text("utf-8").splitlines()]
    return base, random.Random(1).sample([t for t in typos if t.isascii()], QUERIES)


def reads(count=100_000, length=100, error=0.02):
    """Reads of both strands of phage lambda with substitutions and indels."""
    rng = random.Random(2)
    with gzip.open(GENOME, "rt") as f:
        genome = "".join(line.strip() for line in f if line[0] != ">")
    strands = genome, genome[::-1].translate(str.maketrans("ACGT", "TGCA"))

    def mutate(letter):
        if rng.random() >= error:
            return letter
        other = rng.choice("ACGT".replace(letter, ""))
        return rng.choices([other, "", letter + other], [8, 1, 1])[0]

    def read():
        start = rng.randrange(len(genome) - length)
        return "".join(map(mutate, rng.choice(strands)[start:start + length]))

    return [read() for _ in range(count)], [read() for _ in range(QUERIES)]


def perceptual_hashes(side, variants=17, count=1_000_000):
    """DCT hashes (pHash), of side² bits, of slightly altered Fashion-MNIST images."""
    from scipy import fft, ndimage
    rng = np.random.default_rng(3)
    originals = images("train") / 255
    # Resizing, shifting, zooming and the DCT are all linear: one matrix an axis.
    dct = fft.dct(np.eye(32), axis=0)[:16]

    def axis():
        at = (np.arange(32) - 15.5) * 28 / 32 * rng.uniform(0.96, 1.04) + 13.5 + rng.uniform(-0.5, 0.5)
        resize = [ndimage.map_coordinates(e, [at], order=1, mode="nearest") for e in np.eye(28)]
        return (dct @ np.transpose(resize)).astype(np.float32)

    lines = []
    for batch in np.array_split(originals, 60) * variants:
        noise = 0.02 * rng.standard_normal(batch.shape, np.float32)
        spectra = axis() @ (batch ** np.float32(rng.uniform(0.8, 1.25)) + noise) @ axis().T
        low = spectra[:, :side, :side].reshape(len(batch), -1)
        lines += hexadecimal(low > np.median(low, axis=1, keepdims=True))
    lines = [lines[i] for i in rng.permutation(len(lines))[:count + QUERIES]]
    return lines[:count], lines[count:]


def titles():
    """Distinct one-line package descriptions, to be read as sets of 3-grams."""
    dump = subprocess.check_output(["apt-cache", "dumpavail"], encoding="utf-8")
    found = {line[13:].strip().lower() for line in dump.splitlines() if line.startswith("Description: ")}
    lines = sorted(t for t in found if t.isascii() and len(t) >= 10)
    random.Random(4).shuffle(lines)
    return split(lines)


# The wide workloads. Each takes its number of items.


def points(n, queries=10_000):
    """Four dimensions, in clusters whose sizes and widths vary a hundredfold."""
    rng = np.random.default_rng(11)
    centres, widths, weights = rng.random((300, 4)), 10 ** rng.uniform(-3, -1, (300, 1)), 100 ** rng.random(300)
    cluster = rng.choice(300, n + queries, p=weights / weights.sum())
    return split((centres[cluster] + widths[cluster] * rng.standard_normal((n + queries, 4))).astype(np.float32), queries)


def tracks(n, queries=10_000):
    """Latitudes and longitudes along 200 winding routes, some across the date line."""
    rng = np.random.default_rng(12)
    heading = rng.normal(0, 0.05, (200, 6000)).cumsum(axis=1) + rng.uniform(0, 7, (200, 1))
    lat = rng.uniform(-55, 55, (200, 1)) + 0.005 * np.sin(heading).cumsum(axis=1)
    lon = rng.uniform(0, 360, (200, 1)) + 0.005 * np.cos(heading).cumsum(axis=1)
    rows = np.column_stack([lat.ravel(), lon.ravel() % 360 - 180])
    return split(rng.permutation(rows)[:n + queries], queries)


def patches(n):
    """7×7 patches of the Fashion-MNIST test images, less their means, and not flat."""
    windows = np.lib.stride_tricks.sliding_window_view(images("t10k"), (7, 7), axis=(1, 2))
    rows = windows[:, ::2, ::2].reshape(-1, 49)
    rows = rows[np.random.default_rng(13).permutation(np.flatnonzero(np.ptp(rows, axis=1)))[:n + QUERIES]]
    return split(rows - rows.mean(axis=1, keepdims=True))


def simhashes(n):
    """The signs of 64 random projections of the patches."""
    planes = np.random.default_rng(14).standard_normal((49, 64), np.float32)
    return [hexadecimal(rows @ planes > 0) for rows in patches(n)]


def bytes_(n):
    """The patches as int8."""
    return [np.round(rows / 2).astype(np.int8) for rows in patches(n)]


def halves(n):
    """The patches as float16."""
    return [rows.astype(np.float16) for rows in patches(n)]


def foreign(n):
    """German words, or Ukrainian where those are too few. A query is one with two letters redrawn."""
    rng = random.Random(15)
    text = (DICTIONARIES / ("ngerman" if n < 300_000 else "ukrainian")).read_text("utf-8")
    base = rng.sample([w for w in text.split() if len(w) > 4], n)

    def slip(word):
        at = rng.randrange(len(word))
        return word[:at] + "".join(rng.choices(word, k=rng.randrange(3))) + word[at + 1:]

    return base, [slip(slip(w)) for w in rng.choices(base, k=QUERIES)]


def shops(n):
    """A foreign word and a place on the tracks, between tabs. A query has a letter less, and lies up to 2 km off."""
    rng = random.Random(16)
    base = list(zip(foreign(n)[0], *tracks(n)[0].T))

    def slip(name, lat, lon):
        at = rng.randrange(len(name))
        return name[:at] + name[at + 1:], lat + rng.uniform(-0.02, 0.02), lon

    queries = [slip(*shop) for shop in rng.choices(base, k=QUERIES)]
    return [[f"{name}\t{lat:.5f}\t{lon:.5f}" for name, lat, lon in rows] for rows in (base, queries)]


WORKLOADS = {
    "uniform3": lambda: uniform(1_000_000, 3, 100_000),
    "uniform8": lambda: uniform(100_000, 8, 10_000),
    "uniform20": lambda: uniform(100_000, 20),
    "uniform64": lambda: uniform(100_000, 64),
    "hashes64": lambda: perceptual_hashes(8),
    "hashes256": lambda: perceptual_hashes(16),
    **{make.__name__: make for make in (embed, fashion, cities, names, words, reads, titles)},
    **{f"{make.__name__.rstrip('_')}-{size}": functools.partial(make, n)
       for make in (points, tracks, patches, bytes_, halves, simhashes, foreign, shops)
       for size, n in (("100", 100), ("10k", 10_000), ("1m", 1_000_000))},
}


def main(outdir):
    outdir.mkdir(parents=True, exist_ok=True)
    for name, make in WORKLOADS.items():
        if any(outdir.glob(f"{name}.sample.*")):  # the last to be written
            continue
        print("writing", name, file=sys.stderr)
        base, queries = make()
        sample = base[1::max(1, len(base) // (2 * len(queries))) * 2]
        for part, items in ("base", base), ("query", queries), ("half", base[::2]), ("sample", sample):
            if isinstance(items, list):
                (outdir / f"{name}.{part}.txt").write_text("\n".join(items) + "\n", "utf-8")
            else:
                np.save(outdir / f"{name}.{part}.npy", np.ascontiguousarray(items))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
