// libFuzzer's targets, of which PLANTED_FUZZ names one. Any input may be refused with InputError;
// what is accepted must be whole.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "io/entries.hpp"
#include "io/npy.hpp"
#include "io/records.hpp"
#include "io/source.hpp"
#include "planted/cluster_documents.hpp"
#include "planted/sos_documents.hpp"

namespace planted {
namespace {

void must(bool holds) {
  if (!holds) std::abort();
}

template <class Step>
void unless_refused(const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    must(*error.what() != '\0');
  }
}

void check_whole(const RecoverInput& input) {
  if (const auto* dense = std::get_if<Tensor>(&input.data)) {
    (void)entries_of(*dense);
    for (std::size_t mode = 0; const ModeNames& names : input.mode_names) {
      must(names.indices.empty() || std::ssize(names.indices) == dense->view.shape[mode]);
      for (const std::string& name : names.indices) must(valid_utf8(name) == name);
      ++mode;
    }
  } else if (const auto* listed = std::get_if<CoordinateTensor>(&input.data)) {
    must(listed->indices.size() == listed->values.size() * listed->shape.size());
    for (std::size_t at = 0; at < listed->indices.size(); ++at)
      must(listed->indices[at] < listed->shape[at % listed->shape.size()]);
  } else {
    const auto& graph = std::get<Hypergraph>(input.data);
    must(std::ranges::max(graph.members) < graph.nodes && std::ranges::is_sorted(graph.ends));
    must(graph.weights.empty() || graph.weights.size() == graph.ends.size());
  }
  for (const std::string& remark : input.remarks) must(valid_utf8(remark) == remark);
}

void fuzz_input(const MappedFile& file, const std::filesystem::path& name,
                const InputOptions& options, Doubts doubts = Doubts::refuse) {
  unless_refused([&] {
    check_whole(input_of(open_source(name, unpacked(file), options.table), name, options, doubts));
  });
}

void fuzz_npy(const MappedFile& file) {
  const RecoverInput array{parse_npy(file)};
  check_whole(array);
  (void)table_of(array, {});
  (void)labels_of(array, {}, {});
}

void fuzz_coordinates(const MappedFile& file) {
  fuzz_input(file, "a.tns", {});
  fuzz_input(file, "a.edges", {});
}

void fuzz_tables(const MappedFile& file) {
  // The length chooses the options, so that the seeds can be ordinary files.
  const std::vector<InputOptions> choices{
      {},
      {},
      {.table = {.ignore = {"0"}, .decimal = ','}},
      {.table = {.columns = {"2", "0", "1"}, .header = 2}, .form = TextForm::long_table},
      {.table = {.weights = "1", .delimiter = ' ', .row_names = true}, .form = TextForm::matrix},
      {.form = TextForm::coordinates},
      {.form = TextForm::long_table}};
  const std::size_t size = file.bytes.size();
  fuzz_input(file, "a.csv", choices[size % choices.size()],
             size % 2 == 0 ? Doubts::refuse : Doubts::remark);
  if (size % 3 == 0) (void)labels_of(open_source("a.csv", file, {}), {}, {});
}

void fuzz_problems(const MappedFile& file) {
  const Problem problem = parse_problem(file.bytes);
  const std::string text = to_text(problem);
  // Written out, a problem may be beyond the limit on expansion.
  unless_refused([&] { must(to_text(parse_problem(text)) == text); });
}

void fuzz_certificates(const MappedFile& file) {
  static const DataTable plants =
      read_table(PLANTED_TEST_DATA "/plants.csv", {.columns = {"height", "width"}});
  static const int descriptor = memfd_create("certificate", 0);
  must(ftruncate(descriptor, 0) == 0 &&
       pwrite(descriptor, file.bytes.data(), file.bytes.size(), 0) == std::ssize(file.bytes));
  const std::filesystem::path path = fmt::format("/proc/self/fd/{}", descriptor);
  if (is_cluster_certificate(path)) {
    (void)verify(read_cluster_certificate(path).first, plants.values.view);
  } else {
    const SosCertificate certificate = read_certificate(path);
    (void)verify(certificate, certificate.problem);
  }
}

}  // namespace
}  // namespace planted

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace planted;
  static const std::map<std::string, void (*)(const MappedFile&)> targets{
      {"npy", fuzz_npy},
      {"coordinates", fuzz_coordinates},
      {"tables", fuzz_tables},
      {"problems", fuzz_problems},
      {"certificates", fuzz_certificates}};
  static const char* const name = std::getenv("PLANTED_FUZZ");  // NOLINT(concurrency-mt-unsafe)
  static const auto target = targets.at(name == nullptr ? "" : name);
  unless_refused([&] { target({{bytes, size}, nullptr}); });
  return 0;
}
