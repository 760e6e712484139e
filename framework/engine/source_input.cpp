#include "framework/engine/source_input.hpp"

#include "framework/input/json_files.hpp"

namespace emend::host {
namespace {

/// What is behind an `emend_feed`.
struct Feed {
  SourceFiles files;
  FileNames* names;
  RecordStore* store;
  const std::string* name;
  Stream* stream = nullptr;

  static Feed& of(emend_call* call) { return *static_cast<Feed*>(call->counterpart); }
};

emend_status next_file(emend_call* call, emend_string* name) noexcept {
  return call->serve([=] {
    Feed& feed = Feed::of(call);
    feed.stream = nullptr;  // The old one is gone even if opening the next fails.
    feed.stream = feed.files.next();
    if (feed.stream != nullptr) feed.name = feed.names->keep(feed.stream->name());
    *name = feed.stream != nullptr ? abi_string(*feed.name) : emend_string{};
  });
}

emend_status read(emend_call* call, char* buffer, std::size_t capacity,
                  std::size_t* size) noexcept {
  return call->serve([=] {
    Stream* stream = Feed::of(call).stream;
    *size = stream != nullptr ? stream->read({buffer, capacity}) : 0;
  });
}

emend_status emit(emend_call* call, emend_string record, std::uint64_t line) noexcept {
  return call->serve([=] {
    call->stop->throw_if_requested();
    Feed::of(call).store->add(view(record), {Feed::of(call).name, line});
  });
}

}  // namespace

SourceInput::SourceInput(const SourceStep& step) : step_(&step) {
  for (const std::string& path : step.files) files_.emplace_back(path);
}

std::optional<std::uint64_t> SourceInput::size() const {
  if (step_->plugin->source.read != nullptr) return std::nullopt;
  std::uint64_t total = 0;
  for (const InputFile& file : files_) {
    const std::optional<std::uint64_t> size = file.expected_size();
    if (!size) return std::nullopt;
    total += *size;
  }
  return total;
}

std::unique_ptr<BlockReader> SourceInput::open(FileNames& names, Counts& notes,
                                               const StopFlag& stop) {
  const Plugin& plugin = *step_->plugin;
  if (plugin.source.read == nullptr) return std::make_unique<JsonFiles>(files_, names, stop);
  if (!read_by_plugin_) {
    static constexpr emend_feed kFeed{sizeof(emend_feed), next_file, read, emit};
    Feed feed{SourceFiles(files_, false, stop), &names, &read_by_plugin_.emplace(),
              names.keep(plugin.name)};
    const Instance instance(*step_);
    emend_call call;
    call.stop = &stop;
    call.counterpart = &feed;
    instance.invoke(plugin.source.read, call, &kFeed);
    call.notes.add_to(notes_);
  }
  for (const auto& [code, count] : notes_)
    notes[code] = {count.description, notes[code].amount + count.amount};
  return read_by_plugin_->read();
}

}  // namespace emend::host
