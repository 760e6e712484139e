#include "framework/runs/job_identity.hpp"

#include <algorithm>

#include "framework/curation/content_hash.hpp"
#include "framework/json/print.hpp"
#include "framework/pipeline/options.hpp"

namespace emend::host {

std::string hash_session(const Example& example, const Pipeline& pipeline) {
  const std::string id = to_string(session_of(example));
  std::size_t prefix = 0;
  for (const SourceStep& source : pipeline.sources)
    prefix = std::max(prefix, id.starts_with(source.id_prefix) ? source.id_prefix.size() : 0);
  ContentHash hash;
  hash.add(id.substr(prefix));
  const MessageList messages = example.input.messages;
  const auto* asked = std::ranges::find(messages, std::uint32_t{EMEND_ROLE_USER}, &Message::role);
  const Message* first = example.session != nullptr ? example.session->turns.data[0].input
                         : asked != end(messages)   ? *asked
                                                    : nullptr;
  return (first != nullptr ? hash.add(*first) : hash.add(hash_question(example.input)))
      .value()
      .spelled()
      .substr(0, 16);
}

std::string hash_job(const Training& training, const std::string& train_fingerprint) {
  ContentHash hash;
  hash.add(training.trainer.plugin->name).add(print_sorted(decisive_options(training.trainer)));
  return hash.add(training.model)
      .add(training.method)
      .add(training.tuning)
      .add(train_fingerprint)
      .value()
      .spelled();
}

void refuse_second_bill(const Pipeline& pipeline, const Run& run) {
  for (const Run& other : Run::list(pipeline)) {
    if (other.id() == run.id() || other.status.state != RunState::kRunning ||
        other.manifest().at("jobHash") != run.manifest().at("jobHash"))
      continue;
    throw UsageError(
        "run " + other.id() +
        " has the same data and settings, and may still be running\n  go on with it by --resume " +
        other.id() + ", or end it by --cancel " + other.id());
  }
}

}  // namespace emend::host
