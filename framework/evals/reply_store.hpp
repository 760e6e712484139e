#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "emend/call.hpp"
#include "framework/base/file.hpp"

namespace emend::host {

/// `{message, cutOff, inputTokens, outputTokens}`, or `{error}`.
boost::json::object to_json(const emend_reply& reply);
emend_reply to_reply(const boost::json::object& stored, const Call& call);

/// One target's replies, in a file that is only appended to. Safe from several threads.
class ReplyStore {
 public:
  /// With `fresh`, it knows only what is added from now on.
  ReplyStore(const std::filesystem::path& file, bool fresh);

  [[nodiscard]] std::optional<boost::json::object> find(const std::string& key) const;
  /// `session` says whose text it is.
  void add(const std::string& key, const std::string& session, const boost::json::object& reply);

 private:
  struct Line {
    std::uint64_t offset;
    std::size_t size;
  };

  void index(const std::filesystem::path& file);

  File file_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, Line> lines_;
};

}  // namespace emend::host
