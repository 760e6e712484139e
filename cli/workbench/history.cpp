#include "cli/workbench/history.hpp"

#include "cli/history_view.hpp"
#include "cli/run_view.hpp"
#include "cli/signals.hpp"
#include "framework/compare/page.hpp"
#include "framework/runs/controller.hpp"
#include "framework/workbench/edits.hpp"

namespace emend::cli {
namespace {

namespace json = boost::json;

template <class Stored>
Stored find(const host::Pipeline& pipeline, const std::string& id) {
  try {
    return Stored::find(pipeline, id);
  } catch (const host::UsageError& error) {
    throw host::NotFound(error.what());
  }
}

}  // namespace

json::object list_history(const host::Pipeline& pipeline) {
  json::object all = read_history(pipeline);
  json::array& runs = all["runs"].emplace_array();
  for (host::Run& run : host::Run::list(pipeline)) {
    host::refresh_if_running(pipeline, run, interruption());
    runs.push_back(to_json(run));
  }
  return all;
}

json::object describe_run(const host::Pipeline& pipeline, const std::string& id) {
  const auto run = find<host::Run>(pipeline, id);
  json::array curve;
  for (const json::object& event : host::Tail(run.progress(), true).events()) {
    json::object point;
    for (const char* key : {"step", "loss", "testLoss"}) {
      if (event.contains(key) && event.at(key).is_number()) point[key] = event.at(key);
    }
    if (point.contains("loss") || point.contains("testLoss")) curve.push_back(std::move(point));
  }
  json::object described = to_json(run);
  described["curve"] = std::move(curve);
  return described;
}

json::object describe_comparison(const host::Pipeline& pipeline, const std::string& a,
                                 const std::string& b, bool common) {
  const host::Comparison comparison = host::compare(find<host::Evaluation>(pipeline, a),
                                                    find<host::Evaluation>(pipeline, b), common);
  json::object described = comparison.to_json();
  described["html"] = host::render_page_body(comparison);
  return described;
}

}  // namespace emend::cli
