// Graphs from applications, read from $RADIALIS_TEST_DATA/graphs.
#include <fstream>

#include "aggregate/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("aggregate");

namespace {

struct Entry {
  int64_t column;
  double weight;
};

struct WeightedGraph {
  Csr csr;
  Values weights;
};

WeightedGraph compress(const std::vector<std::vector<Entry>>& rows, int64_t columns) {
  WeightedGraph graph;
  graph.csr.columns = columns;
  for (const std::vector<Entry>& row : rows) {
    for (const Entry& entry : row) {
      graph.csr.col_idx.push_back(entry.column);
      graph.weights.push_back(entry.weight);
    }
    graph.csr.row_ptr.push_back(graph.csr.edges());
  }
  return graph;
}

WeightedGraph read_matrix_market(const std::string& path) {
  std::ifstream file(path);
  std::string banner;
  REQUIRE_MESSAGE(std::getline(file, banner).good(), "cannot read ", path);
  const bool has_weights = banner.find("pattern") == std::string::npos;
  const bool symmetric = banner.find("symmetric") != std::string::npos;
  for (std::string comment; file.peek() == '%';) std::getline(file, comment);

  int64_t row_count = 0;
  int64_t columns = 0;
  int64_t lines = 0;
  file >> row_count >> columns >> lines;
  std::vector<std::vector<Entry>> rows(row_count);
  for (int64_t line = 0; line < lines; ++line) {
    int64_t i = 0;
    int64_t j = 0;
    double weight = 1;
    file >> i >> j;
    if (has_weights) file >> weight;
    rows.at(i - 1).push_back({j - 1, weight});
    if (symmetric && i != j) rows.at(j - 1).push_back({i - 1, weight});
  }
  return compress(rows, columns);
}

void check_file(const Target& target, const std::string& name, int64_t edges, int64_t widest) {
  const WeightedGraph graph = read_matrix_market(data_folder() + "/graphs/" + name);
  REQUIRE(graph.csr.edges() == edges);
  Random random(edges);
  for (const int64_t features : Indices{1, widest}) {
    const Tensor x = random.uniform({graph.csr.columns, features}, -1, 2);
    check(target, aggregate_of(graph.csr, vector_of(graph.weights), x));
  }
  check(target, varied_aggregate(random, graph.csr, 7));
}

}  // namespace

BACKEND_CASE("a citation graph") {
  check_file(target, "cora.mtx", 13'264, 128);
}

BACKEND_CASE("a collaboration graph") {
  check_file(target, "ca-CondMat.mtx", 186'936, 32);
}

BACKEND_CASE("a peer-to-peer graph, mostly of empty rows") {
  check_file(target, "p2p-Gnutella31.mtx", 147'892, 16);
}

BACKEND_CASE("a stiffness matrix") {
  check_file(target, "bcsstk13.mtx", 83'883, 96);
}

BACKEND_CASE("a mesh") {
  check_file(target, "metis-4elt.mtx", 91'756, 64);
}

TEST_SUITE_END();
