"""Times scikit-learn's TF-IDF search on the tables in a folder.

usage: linking.py FOLDER [QUERIES]

It finds the 5 nearest right rows of the first QUERIES left rows, in two ways and on
two cores, and scales the time of the search to all the left rows.
"""

import csv
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

K, CORES, CHUNK = 5, 2, 50


def read(path):
    with open(path, newline="") as f:
        return [" ".join(row) for row in csv.reader(f)][1:]


left, right = read(f"{sys.argv[1]}/left.csv"), read(f"{sys.argv[1]}/right.csv")
n = min(int(sys.argv[2]) if len(sys.argv) > 2 else 2000, len(left))

start = time.perf_counter()
vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True, dtype=np.float32).fit_transform(left + right)
queries, items = vectors[:n], vectors[len(left):]
columns = items.T.tocsr()
fitting = time.perf_counter() - start


def neighbors():
    NearestNeighbors(n_neighbors=K, metric="cosine", n_jobs=CORES).fit(items).kneighbors(queries)


def product():
    def top(first):
        return np.argpartition(-(queries[first:first + CHUNK] @ columns).toarray(), K)[:, :K]

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(top, range(0, n, CHUNK)))


for search in neighbors, product:
    start = time.perf_counter()
    search()
    searching = (time.perf_counter() - start) * len(left) / n
    print(f"{search.__name__}: {fitting:.1f} s to fit, {searching:.1f} s to search")
