#include "framework/reviews/example_json.hpp"

#include "emend/writer.hpp"
#include "framework/json/diagnosis.hpp"

namespace emend::host {
namespace {

ConfiguredStep bundled(const Pipeline& pipeline, Role role, const char* name,
                       const std::filesystem::path& file) {
  return configure(boost::json::object{{"use", name}, {"path", file.string()}}, role,
                   *pipeline.registry, resolved(pipeline.folder), file);
}

}  // namespace

ConfiguredStep example_format(const Pipeline& pipeline, const std::filesystem::path& file) {
  return bundled(pipeline, Role::kFormat, "evaluation_jsonl", file);
}

ConfiguredStep example_source(const Pipeline& pipeline, const std::filesystem::path& file) {
  return bundled(pipeline, Role::kSource, "examples", file);
}

const Example& read_example(const Instance& source, Json record, emend_call& call) {
  const emend_record whole{record.node(), {}};
  emend_source_batch request{sizeof request, &whole, 1};
  request.reject = emend_call::reject;
  call.rejections.clear();
  source.invoke(source.plugin().source.convert, call, &request);
  if (call.rejections.empty()) return *request.yields->example;
  const PluginProblem& problem = call.rejections.front();
  throw DataError(path_to(record.node(), problem.at, problem.key, PathStyle::kField) + ": " +
                  problem.message);
}

std::string write_example(const Instance& format, const Example& example, emend_call& call) {
  const Example* const only = &example;
  Buffer row;
  std::size_t end = 0;
  std::uint32_t count = 0;
  const emend_encode_batch request{sizeof request, {&only, 1}, &row, &end, &count, 0};
  format.invoke(format.plugin().format.encode, call, &request);
  return std::string(row.bytes().substr(0, row.size - 1));
}

}  // namespace emend::host
