// Gives libFuzzer's input to the source of ./pipeline.json as its file, and checks what comes out.
// If there is a ./template.json, the input is only the text that stands for its `@@`.
//
// It drives the reader and the converter itself, since setting up the engine for each input takes
// far longer than they do.
#include <unistd.h>

#include <boost/json.hpp>
#include <cstdint>
#include <filesystem>
#include <stdexcept>

#include "framework/engine/converter.hpp"
#include "framework/engine/source_input.hpp"
#include "tests/fuzz/json_mutator.hpp"

namespace {

using namespace emend;
using namespace emend::host;

/// Sources cut and join text without decoding it, and half an escape would break an export.
void check_spelling(Text text, Batch& batch) {
  if (text.size == 0) return;
  const Json parsed = batch.call.services().parse("[\"" + std::string(escaped(text)) + "\"]");
  if (parsed.size() != 1 || (*parsed.begin()).text() != text)
    throw std::logic_error("a source made text that is misspelled");
}

void check_message(const Message* message, Batch& batch) {
  if (message == nullptr) return;
  for (const Text text : {message->text, message->reasoning, message->tool_call_id})
    check_spelling(text, batch);
  for (const ToolCall& call : message->tool_calls) {
    for (const Text text : {call.id, call.name, call.arguments}) check_spelling(text, batch);
  }
}

void check_session(const Session& session, Batch& batch) {
  check_spelling(session.id, batch);
  for (const Turn& turn : session.turns) {
    check_spelling(turn.id, batch);
    for (const Message* message : {turn.system, turn.input, turn.reply})
      check_message(message, batch);
    for (const Message* message : turn.steps) check_message(message, batch);
    for (const Feedback& entry : turn.feedback) {
      check_message(entry.preferred, batch);
      for (const Text tag : entry.tags) check_spelling(tag, batch);
    }
  }
}

class Harness {
 public:
  void run(std::string_view input) {
    const std::string bytes = template_.empty() ? std::string(input) : filled_in(input);
    if (::ftruncate(file_.descriptor(), 0) != 0) throw std::logic_error("cannot write the input");
    file_.write_at(0, bytes);
    try {
      convert_all(bytes);
    } catch (const DataError&) {
      // Refusing bad input is right. Any other exception is a finding.
    }
  }

  [[nodiscard]] bool takes_records() const { return template_.empty(); }

 private:
  [[nodiscard]] std::string filled_in(std::string_view text) const {
    const std::string quoted = boost::json::serialize(boost::json::string_view(text));
    return std::string(template_).replace(template_.find("\"@@\""), 4, quoted);
  }

  void convert_all(std::string_view head) {
    FileNames names;
    Counts notes;
    SourceInput input(step_);
    Converter converter(step_);
    std::unique_ptr<RecordStore> reading;
    std::unique_ptr<BlockReader> reader = input.open(names, notes, never_);
    for (std::uint64_t round = 0;; ++round) {
      auto held = std::make_unique<RecordStore>();
      for (batch_.clear(); reader->next(batch_.block); batch_.clear()) {
        converter.convert(batch_, round);
        for (const Item& item : batch_.items) {
          if (item.session != nullptr) check_session(*item.session, batch_);
        }
        // Guessing a table's columns takes many times as long as reading it.
        if (round == 0 && takes_records() && head.size() % 8 == 0) recognise(head);
        held->accept(batch_.held, 0).perform();
      }
      if (held->empty()) return;
      reader = held->read();
      reading = std::move(held);
    }
  }

  void recognise(std::string_view head) {
    const std::vector<emend_record>& records = batch_.parsed.records;
    emend_sample sample{sizeof sample, abi_string(head), abi_string(step_.files.front()),
                        records.data(), records.size()};
    if (const auto ask = step_.plugin->source.recognise) ask(&batch_.call, &sample);
    batch_.call.failure.reset();
  }

  const Pipeline pipeline_ = load_pipeline({"pipeline.json"});
  const SourceStep& step_ = pipeline_.sources.front();
  const File file_ = File::append(step_.files.front());
  const std::string template_ =
      std::filesystem::exists("template.json") ? read_file("template.json") : "";
  const StopFlag never_;
  Batch batch_;
};

Harness& harness() {
  static Harness one;
  return one;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.

// libFuzzer sees only the coverage of plugins that are loaded before it starts.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  harness();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  harness().run({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  const std::string changed = harness().takes_records() && seed % 4 != 0
                                  ? JsonMutator(seed).mutate({reinterpret_cast<char*>(data), size})
                                  : "";
  if (changed.empty() || changed.size() > most) return LLVMFuzzerMutate(data, size, most);
  return changed.copy(reinterpret_cast<char*>(data), most);
}

// NOLINTEND(readability-identifier-naming)
