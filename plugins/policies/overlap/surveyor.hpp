#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "policies/overlap/case_index.hpp"
#include "policies/overlap/grams.hpp"
#include "policies/overlap/notes.hpp"

namespace emend::overlap {

/// A note is a series of these, each with what follows it.
enum class Item : std::uint8_t {
  kUnsplit,
  kProbe,       // A `Probe`, its n-grams, and the size and bytes of its case's id.
  kSpareProbe,  // The same, of a held-out example that is no case.
  kPhrase       // The wording of a short message in training, and a hash of its conversation's id.
};

/// The eval set stays whole on every side.
inline bool is_for_training(const Example& example) {
  return example.set != EMEND_SET_EVAL &&
         (example.split == EMEND_SPLIT_TRAIN || example.split == EMEND_SPLIT_TEST);
}

// The keys of probes. `prompt` is the wordings of all user messages, mixed in order from 0.
inline Hash question_key(Hash wording) { return mix(Probe::kQuestion, wording); }
inline Hash prompt_key(Hash prompt) { return mix(Probe::kPrompt, prompt); }
inline Hash exchange_key(Hash prompt, Hash answer) { return mix(prompt_key(prompt), answer); }

/// Notes the probes of held-out cases, and the short messages of training conversations.
class Surveyor {
 public:
  void forget_addresses() {
    summaries_ = decltype(summaries_)();
    noted_ = decltype(noted_)();
  }

  void note_case(const Example& example, Writer& note, const Call& call) {
    const MessageList messages = messages_of(example.input, call);
    std::vector<const Message*> asked;
    Hash prompt = 0;
    std::size_t words = 0;
    for (const Message* message : messages) {
      if (message->role != EMEND_ROLE_USER) continue;
      asked.push_back(message);
      prompt = mix(prompt, summary_of(*message).wording);
      words += summary_of(*message).words;
    }
    if (!asked.empty()) {
      const Hash phrase = words < kFewestWordsOfOpening ? summary_of(*asked.back()).wording : 0;
      put_probe({prompt_key(prompt), phrase, 0, Probe::kPrompt}, example, note);
      note_questions(messages, asked.front(), example, note);
    }
    if (const Message* answer = message_of(example.expected, call))
      note_answer(*answer, prompt, example, note);
  }

  void note_phrases(const Example& example, Writer& note, const Call& call) {
    const Hash conversation = conversation_of(example);
    const auto note_phrase = [&](const Message& message) {
      const bool is_user = message.role == EMEND_ROLE_USER;
      if ((!is_user && message.role != EMEND_ROLE_ASSISTANT) || message.text.size > kLongestPhrase)
        return;
      grams_.read(message);
      if (grams_.words > (is_user ? kMostWordsOfStockQuestion : kMostWordsOfStockAnswer)) return;
      put(note, Item::kPhrase);
      put(note, std::array{grams_.wording, conversation});
    };
    const MessageList messages = messages_of(example.input, call);
    for (const Message* message : messages) {
      if (is_new(message, conversation)) note_phrase(*message);
    }
    if (const Message* answer = message_of(example.expected, call)) note_phrase(*answer);
  }

 private:
  struct Summary {
    Hash wording;
    std::size_t words;
  };

  // Shorter ones are found only as part of the whole prompt.
  static constexpr std::size_t kFewestWordsOfOpening = 4;
  static constexpr std::size_t kFewestWordsOfFollowUp = 8;
  static constexpr std::size_t kFewestWordsOfAnswer = 20;
  static constexpr std::size_t kMostWordsOfStockQuestion = 16;
  static constexpr std::size_t kMostWordsOfStockAnswer = 60;
  static constexpr std::size_t kLongestPhrase = 600;
  static constexpr std::size_t kFewestGramsToSample = 128;

  static Hash conversation_of(const Example& example) {
    const Json named = Json(example.source)["conversationId"];
    return mix(named ? mix_json(0, named) : hash_of(escaped(example.id)), example.split);
  }

  /// Equal messages of two sessions can have one address.
  bool is_new(const Message* message, Hash conversation) {
    return noted_.insert(mix_address(conversation, message)).second;
  }

  const Summary& summary_of(const Message& message) {
    const auto [known, is_unread] = summaries_.try_emplace(&message);
    if (is_unread) {
      grams_.read(message);
      known->second = {grams_.wording, grams_.words};
    }
    return known->second;
  }

  /// What the user asked last, passing over "yes" and "go on"; with any messages just before it.
  void note_questions(MessageList messages, const Message* opening, const Example& example,
                      Writer& note) {
    bool found = false;
    for (std::size_t left = messages.size; left > 0; --left) {
      const Message* message = messages.data[left - 1];
      if (message->role != EMEND_ROLE_USER) {
        if (found) return;
        continue;
      }
      const std::size_t words = summary_of(*message).words;
      if (words < (message == opening ? kFewestWordsOfOpening : kFewestWordsOfFollowUp)) continue;
      found = true;
      if (!is_new(message, mix(conversation_of(example), is_case(example) ? 1 : 0))) continue;
      grams_.read(*message);
      put_with_grams(question_key(grams_.wording), Probe::kQuestion, example, note);
    }
  }

  void note_answer(const Message& answer, Hash prompt, const Example& example, Writer& note) {
    grams_.read(answer);
    if (grams_.words < kFewestWordsOfAnswer) grams_.runs.clear();
    // Answers are most of the text, and a quarter of a long one shows a copy as well as all of it.
    if (grams_.runs.size() >= kFewestGramsToSample)
      std::erase_if(grams_.runs, [](Hash run) { return run % 4 != 0; });
    put_with_grams(exchange_key(prompt, grams_.wording), Probe::kAnswer, example, note);
  }

  void put_with_grams(Hash key, Probe::Part part, const Example& example, Writer& note) {
    std::vector<Hash>& runs = grams_.runs;
    make_distinct(runs);
    const Hash phrase = runs.empty() && part == Probe::kAnswer ? 0 : grams_.wording;
    put_probe({key, phrase, static_cast<std::uint32_t>(runs.size()), part}, example, note);
  }

  void put_probe(const Probe& probe, const Example& example, Writer& note) const {
    put(note, is_case(example) ? Item::kProbe : Item::kSpareProbe);
    put(note, probe);
    for (const Hash run : std::span(grams_.runs).first(probe.grams)) put(note, run);
    put(note, example.id.size);
    note.raw(escaped(example.id));
  }

  Grams grams_;
  // Of the current batch.
  std::unordered_map<const Message*, Summary> summaries_;
  std::unordered_set<Hash> noted_;
};

}  // namespace emend::overlap
