// The ABI's data under C++ names, with comparison and iteration.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "emend/abi.h"

namespace emend {

using Text = emend_text;
using Time = emend_time;
using Reason = emend_reason;
using ToolCall = emend_tool_call;
using Message = emend_message;
using MessageList = emend_message_list;
using Feedback = emend_feedback;
using Turn = emend_turn;
using Session = emend_session;
using Input = emend_input;
using Output = emend_output;
using Example = emend_example;
using ExampleList = emend_example_list;

// Names as users write them, indexed by the ABI's constants.
inline constexpr std::array<std::string_view, 6> kRoleNames{"user", "assistant", "system",
                                                            "tool", "developer", "function"};
inline constexpr std::array<std::string_view, 4> kStatusNames{"completed", "failed", "canceled",
                                                              "interrupted"};
inline constexpr std::array<std::string_view, 5> kInputTypeNames{"chat", "instruction", "prompt",
                                                                 "text", "json"};
inline constexpr std::array<std::string_view, 5> kSetNames{"conversation", "preference", "eval",
                                                           "disliked", "readyMade"};
inline constexpr std::array<std::string_view, 4> kSplitNames{"all", "train", "test", "heldout"};

constexpr std::string_view view(emend_string string) { return {string.data, string.size}; }
constexpr emend_string abi_string(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

/// The text with its escapes. `Call::decode` gives it without them.
constexpr std::string_view escaped(Text text) { return {text.data, text.size}; }

/// For words that need no escapes, or have them already. `Call::text` takes any UTF-8.
constexpr Text verbatim(std::string_view words) { return {words.data(), words.size()}; }

constexpr bool present(Text text) { return text.data != nullptr; }

/// A system prompt, under either of its names.
constexpr bool is_instruction(const Message& message) {
  return message.role == EMEND_ROLE_SYSTEM || message.role == EMEND_ROLE_DEVELOPER;
}

constexpr bool present(const Output& output) {
  return output.message != nullptr || present(output.text) || output.value != nullptr;
}

}  // namespace emend

// These are global because the C structs are, and argument-dependent lookup must find them.

constexpr bool operator==(emend_text a, emend_text b) {
  return emend::escaped(a) == emend::escaped(b);
}

// Not templates: the standard library's ranges would find those ambiguous.
#define EMEND_ITERABLE(List)                            \
  constexpr auto begin(List list) { return list.data; } \
  constexpr auto end(List list) { return list.data + list.size; }
EMEND_ITERABLE(emend_text_list)
EMEND_ITERABLE(emend_tool_call_list)
EMEND_ITERABLE(emend_message_list)
EMEND_ITERABLE(emend_feedback_list)
EMEND_ITERABLE(emend_turn_list)
EMEND_ITERABLE(emend_example_list)
#undef EMEND_ITERABLE
