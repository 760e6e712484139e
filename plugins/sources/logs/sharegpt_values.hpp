// What ShareGPT packs into a message's text: tool calls, their results, and marks for media.
#pragma once

#include <array>
#include <vector>

#include "emend/call.hpp"
#include "sources/logs/message_reader.hpp"

namespace emend::logs {

/// Reads a `function_call` value into a reply: its calls, and the text and reasoning around them.
void unpack_calls(Json value, Message& reply, MessageReader& reader, const Call& call);

/// The elements of a text that is a JSON array, each as text. None for any other text.
std::vector<Text> unpack_results(Text value, const Call& call);

/// Puts a record's `images`, `videos` and `audios` in the places that its texts mark, in order.
class Media {
 public:
  explicit Media(Json record);

  void insert_into(Message& message, const Call& call);
  /// Refuses media that no text has marked.
  void require_all_placed() const;

 private:
  struct Column {
    Json list;
    Json::Iterator next{nullptr};
  };

  std::array<Column, 3> columns_;
  bool has_any_ = false;
};

}  // namespace emend::logs
