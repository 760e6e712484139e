// LibreChat. A record is an exported conversation, or one document of the `messages` collection.
#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "emend/source.hpp"
#include "emend/time.hpp"
#include "emend/writer.hpp"
#include "sources/chat_apps/fields.hpp"
#include "sources/chat_apps/message_tree.hpp"
#include "sources/chat_apps/siblings.hpp"

namespace emend::chat_apps::librechat {
namespace {

constexpr std::string_view kNoParent = "00000000-0000-0000-0000-000000000000";

Text text_of(Json value) { return (value.is_object() ? value["value"] : value).optional_text(); }

Text json_text(Json value, const Call& call) {
  if (!value || value.is_string()) return filled(value);
  Buffer json;
  json.writer().json(value);
  return call.text(json.bytes());
}

void add_tool_call(Json part, AnswerBuilder& answer, Node& node, const Call& call) {
  const Json function = part["function"] ? part["function"] : part;
  const Text name = filled(function["name"]);
  if (!present(name)) {
    node.lacks_context = true;  // A tool built into the Assistants API.
    return;
  }
  const Json arguments = function["args"] ? function["args"] : function["arguments"];
  const Text id = part["id"].optional_id();
  answer.add_call({id, name, either(json_text(arguments, call), verbatim("{}"))});
  answer.add_result(id, json_text(function["output"], call));
}

/// Without parts, reasoning is fenced off at the start of the text.
void add_plain_text(std::string_view text, AnswerBuilder& answer) {
  constexpr std::string_view kOpen = ":::thinking";
  constexpr std::string_view kClose = ":::";
  const std::size_t end = text.starts_with(kOpen) ? text.find(kClose, kOpen.size()) : text.npos;
  if (end == text.npos) return answer.add_text(verbatim(text));
  answer.add_reasoning(trimmed(verbatim(text.substr(kOpen.size(), end - kOpen.size()))));
  answer.add_text(trimmed(verbatim(text.substr(end + kClose.size()))));
}

void read_answer(Json message, Node& node, const Call& call) {
  AnswerBuilder answer("\\n\\n", call);
  const Json parts = message["content"].list();
  if (parts.size() == 0) add_plain_text(escaped(message["text"].optional_text()), answer);
  for (const Json part : parts) {
    const std::string_view type = word(part["type"]);
    if (type == "text") answer.add_text(text_of(part["text"]));
    if (type == "think") answer.add_reasoning(text_of(part["think"]));
    if (type == "tool_call") add_tool_call(part["tool_call"], answer, node, call);
    if (type == "error") node.status = EMEND_TURN_FAILED;
    if (type.starts_with("image_")) node.lacks_context = true;
  }
  node.answer = answer.finish();
}

std::uint32_t read_status(Json message) {
  if (is_true(message["error"])) return EMEND_TURN_FAILED;
  const std::string_view finish = word(message["finish_reason"]);
  if (is_true(message["unfinished"]) || finish == "incomplete") return EMEND_TURN_CANCELED;
  return finish == "length" ? EMEND_TURN_INTERRUPTED : EMEND_TURN_COMPLETED;
}

/// Editing a part leaves `text` as it was. Most edits leave no trace at all.
bool shows_an_edit(Json message) {
  const std::string_view text = word(message["text"]);
  const auto is_missing = [text](Json part) {
    return word(part["type"]) == "text" &&
           text.find(escaped(trimmed(text_of(part["text"])))) == text.npos;
  };
  if (!text.empty()) {
    for (const Json part : message["content"]) {
      if (is_missing(part)) return true;
    }
  }
  return is_true(message["isEdited"]);
}

const Feedback* read_feedback(Json message, const Call& call) {
  const Json feedback = message["feedback"];
  if (!feedback || !feedback.object()["rating"]) return nullptr;
  constexpr std::array<std::string_view, 2> kRatings{"thumbsUp", "thumbsDown"};
  const bool is_up = feedback["rating"].one_of(kRatings) == 0;
  if (!is_up && shows_an_edit(message)) {
    call.count(kRatingInDoubt);
    return nullptr;
  }
  auto* entry = call.make<Feedback>();
  entry->rating = is_up ? EMEND_RATING_POSITIVE : EMEND_RATING_NEGATIVE;
  const Text tag = either(filled(feedback["tag"]), filled(feedback["tag"]["key"]));
  if (present(tag)) entry->tags = {call.make(tag), 1};
  entry->comment = filled(feedback["text"]);
  return entry;
}

Node read_node(Json message, Text holder_id, Json options, const Call& call) {
  Node node;
  node.id = message.required("messageId").id();
  node.link = message["parentMessageId"];
  node.parent_id = either(node.link.optional_id(), holder_id);
  if (escaped(node.parent_id) == kNoParent) node.parent_id = {};
  if (!node.link) node.link = message;
  const Json created = message["createdAt"];
  node.at = read_time(created.is_object() ? created["$date"] : created);
  node.lacks_context = message["files"].size() > 0;
  if (message.required("isCreatedByUser").boolean()) {
    node.kind = Node::Kind::kPrompt;
    node.text = filled(message["text"]);
    if (present(node.text)) return node;
    read_answer(message, node, call);
    node.text = either(node.answer.reply->text, verbatim(""));
    return node;
  }
  node.kind = Node::Kind::kReply;
  node.status = read_status(message);
  read_answer(message, node, call);
  node.model = either(filled(message["model"]), filled(options["model"]));
  node.feedback = read_feedback(message, call);
  return node;
}

Json messages_of(Json record) {
  return record["messagesTree"] ? record["messagesTree"] : record["messages"];
}

class LibreChat : public Source {
 public:
  static constexpr About kAbout{.name = "librechat",
                                .summary = "LibreChat conversations, with their ratings.",
                                .options = R"({"properties": {
        "pairs": {"type": "boolean", "default": false, "description":
          "Prefer a reply that is rated up to a sibling that is rated down. Safe if nobody edits replies."}
      }})"};

  explicit LibreChat(const Setup& setup) : makes_pairs_(setup.options["pairs"].boolean()) {}

  static Recognition recognise(const Sample& sample, const Call&) {
    const Json record = sample.first();
    const Json messages = messages_of(record);
    const Json first = messages.is_array() && messages.size() > 0 ? *messages.begin() : messages;
    if (!record["conversationId"] ||
        !(first["messageId"] || record["exportAt"] || record["isCreatedByUser"]))
      return {};
    return {
        EMEND_FIT_CERTAIN, R"("pairs": false)",
        "LibreChat overwrites a reply that is edited, so a thumbs-down may sit on a correction.\n"
        "If nobody edits replies, set \"pairs\" to prefer thumbs-up to thumbs-down siblings."};
  }

  void convert(const Record& record, Yield& yield, const Call& call) {
    const Json json = record.json;
    const Text id = json.required("conversationId").id();
    if (json["messageId"]) {
      (void)json.required("isCreatedByUser").boolean();
      return yield.group(id);
    }
    if (!messages_of(json)) json.missing("messages");
    yield_session(id, json["options"], {{messages_of(json), {}}}, yield, call);
  }

  void assemble(std::span<const Record> records, Yield& yield, const Call& call) {
    std::vector<Held> messages;
    for (const Record& record : records) messages.push_back({record.json, {}});
    const Text id = Json(records.front().json)["conversationId"].id();
    yield_session(id, {}, std::move(messages), yield, call);
  }

 private:
  /// A message or a list of them, and the message that it is nested in.
  struct Held {
    Json json;
    Text holder_id;
  };

  void yield_session(Text id, Json options, std::vector<Held> queue, Yield& yield,
                     const Call& call) {
    Session fields{};
    fields.id = id;
    const Text system = either(filled(options["promptPrefix"]),
                               either(filled(options["system"]), filled(options["instructions"])));
    if (present(system)) fields.system = call.message(EMEND_ROLE_SYSTEM, system);

    tree_.clear();
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const auto [json, holder_id] = queue[next];
      if (json.is_array()) {
        for (const Json element : json) queue.push_back({element, holder_id});
        continue;
      }
      Node node = read_node(json, holder_id, options, call);
      node.position = next;
      tree_.add(node);
      fields.user = either(fields.user, filled(json["user"]));
      if (json["children"].list().size() > 0) queue.push_back({json["children"], node.id});
    }
    Session* session = tree_.finish(fields, call);
    if (session == nullptr) return call.count(kChatWithoutReplies);
    if (makes_pairs_) pair_siblings(*session, tree_.prompt_ids(), is_rated_down, call);
    yield.session(session);
  }

  bool makes_pairs_;
  MessageTree tree_;
};

}  // namespace
}  // namespace emend::chat_apps::librechat

EMEND_PLUGINS(emend::chat_apps::librechat::LibreChat)
