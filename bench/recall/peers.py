"""Time FAISS's best approximate indexes on one thread: peers.py DATADIR WORKLOAD QUERIES PASSES RECALL...

For each index and recall it prints a line of JSON, with the times of the fastest
settings that reach that recall. Indexes and settings are kept in DATADIR, since
finding them takes up to ten minutes. With no passes, it only finds them.
"""
import bisect
import functools
import json
import os
import sys
import time
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
for forced in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # let OpenBLAS pick its best kernel
    os.environ.pop(forced, None)

import faiss
import numpy as np

K = 10
data, name = Path(sys.argv[1]), sys.argv[2]
count, passes, recalls = int(sys.argv[3]), int(sys.argv[4]), sys.argv[5:]


def load(part):
    rows = np.load(data / f"{name}.{part}.npy")
    if name != "fashion":  # so that L2 orders them as the cosine does
        faiss.normalize_L2(rows)
    return rows


base = functools.cache(lambda: load("base"))
queries = load("query")[:count].copy()


def squares(ids):
    return np.where(ids < 0, np.inf, ((base()[ids] - queries[:, None]) ** 2).sum(2))


@functools.cache
def tenths():
    return squares(faiss.knn(queries, base(), K)[1]).max(1, keepdims=True) * (1 + 1e-5)


def build(key):
    """Return an index, and the processor time of its build."""
    path = data / f"{name}.{key}.faiss"
    if not path.exists():
        rows, start = base(), time.process_time()
        index = faiss.index_factory(rows.shape[1], key)
        index.train(rows[:100_000])
        index.add(rows)
        path.with_suffix(".seconds").write_text(str(time.process_time() - start))
        faiss.write_index(index, str(path))
    return faiss.read_index(str(path)), float(path.with_suffix(".seconds").read_text())


def ladder(first, last):
    return sorted({round(first * 1.1**i) for i in range(80) if first * 1.1**i <= last})


def recall_at(index, setting):
    faiss.ParameterSpace().set_index_parameters(index, setting)
    return float((squares(index.search(queries, K)[1]) <= tenths()).mean())


def tune(index, key, ladders):
    """Return, for each recall, the first setting on each ladder that reaches it, with what it reaches."""
    path = data / f"{name}.{key}.{count}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    measure = functools.cache(functools.partial(recall_at, index))
    for recall in set(recalls) - set(known):
        known[recall] = []
        for settings in ladders:
            if (place := bisect.bisect_left(settings, float(recall), key=measure)) < len(settings):
                known[recall].append((settings[place], measure(settings[place])))
        path.write_text(json.dumps(known))
    return known


def micros(run):
    times = []
    for _ in range(passes):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times) / len(queries) * 1e6


def singles(index):
    return micros(lambda: [index.search(query[None], K) for query in queries])


def main():
    items, dim = np.load(data / f"{name}.base.npy", mmap_mode="r").shape
    cells = 512 if items < 300_000 else 2048
    families = {
        "HNSW": ("HNSW24", [[f"efSearch={ef}" for ef in ladder(10, 2000)]]),
        "IVF-PQ": (f"IVF{cells},PQ{dim // 2}x4fs,RFlat",
                   [[f"nprobe={n},k_factor_rf={factor}" for n in ladder(4, 400)] for factor in (2, 4, 8)]),
    }
    for peer, (key, ladders) in families.items():
        index, seconds = build(key)
        known = tune(index, key, ladders)
        for recall in filter(known.get, recalls if passes else []):
            overhead = singles(faiss.IndexFlatL2(dim))  # what Python adds to a call is not FAISS's time
            runs = []
            for setting, reached in known[recall]:
                faiss.ParameterSpace().set_index_parameters(index, setting)
                runs.append((singles(index) - overhead, micros(lambda: index.search(queries, K)), reached))
            single, _, reached = min(runs)
            print(json.dumps({"index": peer, "asked": float(recall), "recall": reached, "build": seconds,
                              "single": single, "batch": min(batch for _, batch, _ in runs)}), flush=True)


main()
