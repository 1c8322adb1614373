"""The Python peers. Package protocol describes the arguments, requests and replies.

A peer is a function of (metric, base, settings...) that returns its name and a
search(queries, kind, arg). That returns each query's digest, lazily where the
digest is extra work, so that only the search is timed.
"""
import ctypes
import json
import os
import sys
import time
from itertools import chain, islice
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np

CHECKED = 100


def faiss_flat(metric, base):
    def prepared(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True) if metric == "cosine" else rows

    code, distance = {"l2": (faiss.METRIC_L2, np.sqrt), "l1": (faiss.METRIC_L1, np.abs),
                      "cosine": (faiss.METRIC_INNER_PRODUCT, lambda dot: 1 - dot)}[metric]
    index = faiss.IndexFlat(base.shape[1], code)
    index.add(prepared(base))

    def search(queries, kind, arg):
        if kind == "within":
            return np.diff(index.range_search(prepared(queries), {"l2": arg**2, "l1": arg, "cosine": 1 - arg}[metric])[0])
        return (distance(row).sum() for row in index.search(prepared(queries), int(arg))[0])

    return f"FAISS {faiss.__version__} flat", search


def numpy_product(_, base):
    """The L2 nearest neighbours from a matrix product."""
    half_norms = 0.5 * np.einsum("ij,ij->i", base, base)

    def search(queries, _, k):
        scores = queries @ base.T
        np.subtract(half_norms, scores, out=scores)
        found = [np.argpartition(row, int(k))[:int(k)] for row in scores]
        return (np.linalg.norm(base[ids] - q, axis=1).sum() for q, ids in zip(queries, found))

    return f"NumPy {np.__version__}", search


def binary_search(index, prepared=lambda codes: codes):
    def search(queries, kind, arg):
        if kind == "within":
            return np.diff(index.range_search(prepared(queries), int(arg) + 1)[0])  # its radius is strict
        return (row.sum() for row in index.search(queries, int(arg))[0])

    return search


def faiss_binary(_, base, heap):
    index = faiss.IndexBinaryFlat(base.shape[1] * 8)
    index.use_heap = bool(heap)
    index.add(base)
    return f"FAISS {faiss.__version__} binary flat", binary_search(index)


def faiss_multihash(_, base, tables, radius):
    bits = base.shape[1] * 8
    order = np.random.default_rng(0).permutation(bits)

    def shuffled(codes):
        """Neighbouring bits of a perceptual hash correlate, which crowds the buckets."""
        return np.packbits(np.unpackbits(codes, axis=1).take(order, axis=1), axis=1)

    index = faiss.IndexBinaryMultiHash(bits, tables, bits // tables)
    index.nflip = radius // tables  # exact by the pigeonhole principle
    index.add(shuffled(base))
    return f"FAISS {faiss.__version__} MultiHash, {tables} tables", binary_search(index, shuffled)


def rapidfuzz_nearest(_, base):
    process, scorer = rapidfuzz.process, rapidfuzz.distance.Levenshtein.distance

    def least(row, k):
        bound = int(row.min())
        while np.count_nonzero(row <= bound) < k:
            bound += 1
        return np.sort(row[row <= bound])[:k].sum()

    def search(queries, _, k):
        if k == 1:
            return [process.extractOne(q, base, scorer=scorer, score_hint=5)[1] for q in queries]
        return [least(row, int(k)) for row in process.cdist(queries, base, scorer=scorer, dtype=np.uint8)]

    return f"RapidFuzz {rapidfuzz.__version__}", search


def rapidfuzz_scores(metric, base):
    """The matrix of all scores, which is faster than extract on every row."""
    module = {"normalized": "Levenshtein", "ratio": "Indel", "jarowinkler": "JaroWinkler"}[metric]
    scorer = getattr(rapidfuzz.distance, module).normalized_distance

    def least(row, k):
        near = row[row <= np.partition(row[:2048], k - 1)[k - 1]]  # partitioning many equal values is slow
        return np.partition(near, k - 1)[:k].sum()

    def search(queries, kind, arg):
        cutoff = arg + 1e-6 if kind == "within" else None  # its own rounding can lift a score above the radius
        rows = rapidfuzz.process.cdist(queries, base, scorer=scorer, score_cutoff=cutoff, dtype=np.float32)
        return [np.count_nonzero(row <= cutoff) if cutoff else least(row, int(arg)) for row in rows]

    return f"RapidFuzz {rapidfuzz.__version__}", search


def scipy_postings(_, base, sparse):
    """Jaccard from shared 3-grams, counted in a dense row or by a sparse product."""
    postings, sizes = base.T.tocsr(), np.diff(base.indptr).astype(np.float32)

    def answer(common, item_sizes, size, kind, arg):
        if kind == "nearest":
            similar, k = common / (item_sizes + np.float32(size) - common), int(arg)
            if len(similar) > 4096:  # partitioning many equal values is slow
                similar = similar[similar >= np.partition(similar[:2048], -k)[-k]]
            return k - float((np.partition(similar, -k)[-k:] if len(similar) > k else similar).sum())
        keep = np.flatnonzero(common >= (1 - arg) * size - 1e-4)
        union = item_sizes[keep] + size - common[keep]
        return np.count_nonzero(common[keep] >= (1 - arg) * union.astype(float) - 1e-9)

    def dense_sums(queries, *goal):
        return [answer(np.ones(len(q), np.float32) @ postings[q], sizes, len(q), *goal) for q in queries]

    def sparse_product(queries, *goal):
        p = incidence(np.concatenate(queries), list(map(len, queries)), base.shape[1]) @ postings
        return [answer(p.data[lo:hi], sizes[p.indices[lo:hi]], len(q), *goal)
                for q, lo, hi in zip(queries, p.indptr, p.indptr[1:])]

    name, search = ("sparse product", sparse_product) if sparse else ("posting sums", dense_sums)
    return f"SciPy {scipy.__version__} {name}", search


def scipy_cosine(_, base):
    """The cosines of a query with all the vectors, from the rows of its tokens."""
    postings = base.T.tocsr()

    def answer(similar, kind, arg):
        if kind == "within":
            return np.count_nonzero(similar >= 1 - arg)
        k = int(arg)
        near = similar[similar >= similar.max() / 3]  # partitioning all would take longer than computing them
        if len(near) < k:
            near = np.append(similar[similar > 0], np.zeros(k, np.float32))
        return k - float(np.partition(near, -k)[-k:].sum())

    def search(queries, *goal):
        return [answer(weights @ postings[columns], *goal) for columns, weights in queries]

    return f"SciPy {scipy.__version__} posting sums", search


def incidence(columns, lengths, width):
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    return scipy.sparse.csr_array((np.ones(len(columns), np.float32), columns.astype(np.int32), starts),
                                  shape=(len(lengths), width))


def trigrams(base, queries):
    """Return the base as a matrix of items by 3-grams, and each query's columns."""
    lines = base + queries
    c = np.frombuffer("\n".join(lines).encode("utf-32-le"), np.uint32).astype(np.int64)
    inside = (c[:-2] != 10) & (c[1:-1] != 10) & (c[2:] != 10)
    grams, columns = np.unique((c[:-2] << 42 | c[1:-1] << 21 | c[2:])[inside], return_inverse=True)
    matrix = incidence(columns, [len(line) - 2 for line in lines], len(grams))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    rest = matrix[len(base):]
    return matrix[:len(base)], np.split(rest.indices, rest.indptr[1:-1])


def tfidf(base, queries):
    """Return the base as a matrix of items by their words' padded 3-grams, and each query's columns and weights."""
    numbers = {}
    rows = [[numbers.setdefault(f" {word} "[i:i + 3], len(numbers)) for word in line.split() for i in range(len(word))]
            for line in base + queries]
    matrix = incidence(np.fromiter(chain.from_iterable(rows), np.int32), list(map(len, rows)), len(numbers))
    matrix.sum_duplicates()
    documents = np.bincount(matrix[:len(base)].indices, minlength=len(numbers))
    weights = (1 + np.log(matrix.data)) * (1 + np.log((1 + len(base)) / (1 + documents)))[matrix.indices]
    row = np.repeat(np.arange(len(rows)), np.diff(matrix.indptr))
    matrix.data[:] = weights / np.sqrt(np.bincount(row, weights**2))[row]
    rest = matrix[len(base):]
    return matrix[:len(base)], [(rest.indices[lo:hi], rest.data[lo:hi]) for lo, hi in zip(rest.indptr, rest.indptr[1:])]


def read(metric, path):
    if path.endswith(".npy"):
        return np.load(path).astype(np.float32, copy=False)
    lines = Path(path).read_text("utf-8").splitlines()
    if metric.startswith("bits"):
        return np.frombuffer(bytes.fromhex("".join(lines)), np.uint8).reshape(len(lines), -1)
    return lines


def resident_mb():
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main(metric, base, queries, peer, *settings):
    metric = metric.partition("-")[0]  # FAISS has no exact search of a narrower type
    base, queries = read(metric, base), read(metric, queries)
    items = len(base)
    if vectorize := {"jaccard": trigrams, "tfidf": tfidf}.get(metric):
        base, queries = vectorize(base, queries)
    before, start = resident_mb(), time.perf_counter()
    name, search = globals()[peer](metric, base, *map(int, settings))
    build = time.perf_counter() - start
    print(json.dumps({"name": name, "items": items,
                      "queries": len(queries), "build": build, "mb": resident_mb() - before}), flush=True)
    for request in sys.stdin:
        mode, kind, arg, count = request.split()
        arg, count = float(arg), int(count)
        calls = [queries[:count]] if mode == "batch" else [queries[i:i + 1] for i in range(count)]
        start = time.perf_counter()
        if mode == "again":
            globals()[peer](metric, base, *map(int, settings))
        found = [search(some, kind, arg) for some in calls]
        seconds = time.perf_counter() - start
        digests = [float(d) for d in islice(chain.from_iterable(found), CHECKED)]
        print(json.dumps({"seconds": seconds, "digests": digests}), flush=True)


if __name__ == "__main__":
    # A peer pays for importing its own library only.
    match sys.argv[4].partition("_")[0]:
        case "faiss":
            import faiss
        case "rapidfuzz":
            import rapidfuzz
        case "scipy":
            import scipy.sparse
    main(*sys.argv[1:])
