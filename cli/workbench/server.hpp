#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "cli/workbench/http.hpp"
#include "framework/base/stop.hpp"

namespace emend::cli {

/// HTTP on loopback. It turns away other hosts' names and other origins, and asks for its token
/// under `/api/`.
class Server {
 public:
  using Handler = std::function<Response(const Request&)>;

  /// Port 0 picks a free one.
  explicit Server(std::uint16_t port);
  ~Server();

  [[nodiscard]] std::string origin() const;
  [[nodiscard]] const std::string& token() const;

  /// Answers one request at a time, until it is stopped. The handler may throw `HttpError`.
  void serve(const Handler& handler, const host::StopFlag& stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace emend::cli
