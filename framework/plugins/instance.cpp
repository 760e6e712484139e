#include "framework/plugins/instance.hpp"

#include "framework/json/diagnosis.hpp"

namespace emend::host {

Instance::Instance(const Step& step)
    : plugin_(step.plugin),
      state_(
          nullptr, plugin_->about.destroy != nullptr ? plugin_->about.destroy : [](void*) {}) {
  if (plugin_->about.create == nullptr) return;
  creation_->plugin = plugin_->about.name;
  const emend_json* options = creation_->parser.parse_copy(step.options, creation_->arena);
  if (options == nullptr) throw UsageError(step.where + ": the options are not valid UTF-8 JSON");
  const emend_string folder = creation_->services().keep_bytes(step.folder);
  try {
    void* state = nullptr;
    settle(plugin_->about.create(creation_.get(), options, folder, &state), *creation_);
    state_.reset(state);
  } catch (const PluginFailure& failure) {
    const PluginProblem& problem = failure.problem;
    throw UsageError(step.where + path_to(options, problem.at, problem.key, PathStyle::kPointer) +
                     ": " + problem.message);
  }
}

void Instance::settle(emend_status status, emend_call& call) const {
  std::optional<PluginProblem> failure = std::exchange(call.failure, std::nullopt);
  if (call.host_failure) std::rethrow_exception(std::exchange(call.host_failure, nullptr));
  if (status == EMEND_OK) return;
  if (call.stop != nullptr) call.stop->throw_if_requested();
  throw PluginFailure(*plugin_,
                      std::move(failure).value_or(PluginProblem{"failed without saying why"}));
}

}  // namespace emend::host
