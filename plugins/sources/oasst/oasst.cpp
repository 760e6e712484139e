// OpenAssistant exports. A record is a message, a thread of them, or a whole tree.
#include <span>

#include "emend/source.hpp"
#include "sources/oasst/forest.hpp"

namespace emend::oasst {
namespace {

void add_tree(Json message, Text parent_id, Forest& forest, const Call& call) {
  Post post = read_post(message);
  post.parent_id = parent_id;
  forest.add(post, call);
  for (const Json reply : message["replies"].list()) add_tree(reply, post.id, forest, call);
}

/// Calls `take` with each message of a record that is a message or a thread.
template <class Take>
void for_each_post(Json record, Take take) {
  if (record["message_id"] || !record["thread"]) return take(read_post(record));
  Text previous{};
  for (const Json message : record["thread"].list()) {
    Post post = read_post(message);
    if (!present(post.parent_id)) post.parent_id = previous;
    previous = post.id;
    take(post);
  }
}

struct Oasst : Source {
  static constexpr About kAbout{
      .name = "oasst", .summary = "OpenAssistant messages, threads or trees, with their rankings."};

  static Recognition recognise(const Sample& sample, const Call&) {
    const Json record = sample.first();
    return certain_if(record["message_tree_id"] || record["thread"].is_array() ||
                      (record["message_id"] && record["role"] && record["text"]));
  }

  static void convert(const Record& record, Yield& yield, const Call& call) {
    const Json json = record.json;
    if (json["message_id"] || !json["prompt"]) {
      // Messages that do not name their tree share one group, where their parents sort them out.
      Text tree{};
      const bool is_thread = !json["message_id"];
      for_each_post(json, [&](const Post& post) {
        if (const Json named = post.json["message_tree_id"]) tree = named.id();
        if (!present(tree) && is_thread && post.parent_id.size == 0) tree = post.id;
      });
      return yield.group(tree);
    }
    Forest forest;
    add_tree(json["prompt"], {}, forest, call);
    forest.yield_sessions(yield, call, json["message_tree_id"].optional_id());
  }

  static void assemble(std::span<const Record> records, Yield& yield, const Call& call) {
    Forest forest;
    for (const Record& record : records) {
      for_each_post(record.json, [&](const Post& post) { forest.add(post, call); });
    }
    forest.yield_sessions(yield, call);
  }
};

}  // namespace
}  // namespace emend::oasst

EMEND_PLUGINS(emend::oasst::Oasst)
