// nanoflann's k-d trees. The settings are "static" or "dynamic", and the leaf size.
// Package protocol describes the arguments, requests and replies.
#include <nanoflann.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

constexpr size_t CHECKED = 100;
constexpr double EARTH_RADIUS = 6371.0088;

template <class T, size_t D>
using Points = std::vector<std::array<T, D>>;

// Opens a version 1 .npy file and reads up to its data.
std::ifstream open(const char* path, std::string& header) {
  std::ifstream file(path, std::ios::binary);
  unsigned char magic[10];
  if (!file.read(reinterpret_cast<char*>(magic), sizeof magic)) throw std::runtime_error(path);
  header.resize(magic[8] | magic[9] << 8);
  file.read(header.data(), header.size());
  return file;
}

template <class T, size_t D>
Points<T, D> read(const char* path) {
  std::string header;
  auto file = open(path, header);
  Points<T, D> points;
  for (std::array<T, D> p; file.read(reinterpret_cast<char*>(&p), sizeof p);) points.push_back(p);
  return points;
}

Points<double, 3> read_places(const char* path) {
  Points<double, 3> points;
  for (auto& p : read<double, 2>(path)) {
    double lat = p[0] * M_PI / 180, lon = p[1] * M_PI / 180;
    points.push_back({cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat)});
  }
  return points;
}

template <class T, size_t D>
struct Cloud {
  const Points<T, D>& points;
  size_t count;
  size_t kdtree_get_point_count() const { return count; }
  T kdtree_get_pt(size_t i, size_t axis) const { return points[i][axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box&) const { return false; }
};

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Writes a row as the nearby command does.
void print(std::FILE* file, size_t query, uint32_t id, double distance) {
  char row[96], *end = row;
  auto cell = [&](auto value, char after) { end = std::to_chars(end, end + 31, value).ptr, *end++ = after; };
  cell(query, '\t'), cell(id, '\t'), cell(distance, '\n');
  fwrite_unlocked(row, 1, end - row, file);
}

// Answers requests. Doubles are places, as unit vectors, whose distances are chords.
template <class Tree, class T, size_t D>
void answer(Tree& tree, const Points<T, D>& queries) {
  constexpr bool places = std::is_same_v<T, double>;
  auto distance = [](double square) { return places ? 2 * EARTH_RADIUS * asin(sqrt(square) / 2) : sqrt(square); };
  std::string mode, kind;
  double arg;
  for (size_t count; std::cin >> mode >> kind >> arg >> count;) {
    bool nearest = kind == "nearest";
    size_t k = nearest ? arg : 0;
    T radius = places ? 2 * sin(arg / EARTH_RADIUS / 2) : arg;
    std::vector<uint32_t> ids(k), counts(CHECKED + 1);
    std::vector<T> squares((CHECKED + 1) * k);
    std::vector<std::pair<uint32_t, T>> hits;
    std::FILE* file = mode == "command" ? std::tmpfile() : nullptr;
    double start = now();
    if constexpr (requires { tree.buildIndex(); }) {
      if (mode == "again") tree.buildIndex();
    }
    for (size_t i = 0; i < count; i++) {
      size_t slot = std::min(i, CHECKED);
      if (nearest) {
        nanoflann::KNNResultSet<T, uint32_t> found(k);
        found.init(ids.data(), &squares[slot * k]);
        tree.findNeighbors(found, queries[i].data(), {});
        for (size_t j = 0; file && j < k; j++) print(file, i, ids[j], distance(squares[slot * k + j]));
      } else {
        nanoflann::RadiusResultSet<T, uint32_t> found(radius * radius, hits);
        tree.findNeighbors(found, queries[i].data(), {});
        counts[slot] = hits.size();
      }
    }
    if (file) std::fclose(file);
    std::printf("{\"seconds\": %g, \"digests\": [", now() - start);
    for (size_t i = 0; i < std::min(count, CHECKED); i++) {
      double digest = counts[i];
      for (size_t j = 0; j < k; j++) digest += distance(squares[i * k + j]);
      std::printf("%s%.9g", i ? ", " : "", digest);
    }
    std::puts("]}");
  }
}

template <class T, size_t D>
void serve(const Points<T, D>& base, const Points<T, D>& queries, std::string variant, size_t leaf) {
  using Data = Cloud<T, D>;
  using Metric = std::conditional_t<D <= 4, nanoflann::L2_Simple_Adaptor<T, Data>, nanoflann::L2_Adaptor<T, Data>>;
  double start = now(), slowest = 0;
  auto greet = [&](double bytes) {
    std::printf(R"({"name": "nanoflann %d.%d.%d %s, leaf %zu", "items": %zu, "queries": %zu, )"
                R"("build": %g, "stall": %g, "mb": %g})" "\n",
                NANOFLANN_VERSION >> 8, NANOFLANN_VERSION >> 4 & 15, NANOFLANN_VERSION & 15, variant.c_str(), leaf,
                base.size(), queries.size(), now() - start, slowest, bytes / 1e6);
  };
  Data cloud{base, variant == "static" ? base.size() : 0};
  if (variant == "static") {
    nanoflann::KDTreeSingleIndexAdaptor<Metric, Data, D> tree(D, cloud, {leaf});
    greet(tree.usedMemory(tree));
    return answer(tree, queries);
  }
  nanoflann::KDTreeSingleIndexDynamicAdaptor<Metric, Data, D> tree(D, cloud, {leaf});
  for (double last = start; cloud.count < base.size();) {
    size_t id = cloud.count++;
    tree.addPoints(id, id);
    double before = std::exchange(last, now());
    slowest = std::max(slowest, last - before);
  }
  double bytes = 0;
  for (auto& part : tree.getAllIndices()) bytes += part.pool.usedMemory + part.vAcc.size() * sizeof(uint32_t);
  greet(bytes);
  answer(tree, queries);
}

int main(int argc, char** argv) {
  if (argc != 6) return std::fputs("usage: nanoflann METRIC BASE QUERIES static|dynamic LEAF\n", stderr), 2;
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  std::string header;
  open(argv[2], header);
  auto run = [&](auto reader) { serve(reader(argv[2]), reader(argv[3]), argv[4], std::stoul(argv[5])); };
  switch (std::stoi(header.substr(header.find(')') - 2, 2))) {  // the last number of the shape
    case 2: return run(read_places), 0;
    case 3: return run(read<float, 3>), 0;
    case 4: return run(read<float, 4>), 0;
    case 8: return run(read<float, 8>), 0;
  }
  return std::fputs("nanoflann is compiled for places and for 3, 4 and 8 dimensions\n", stderr), 2;
}
