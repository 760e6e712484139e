// The host's side of `emend_process`.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "framework/launch/child.hpp"

/// A child with pipes.
struct emend_process {
  struct Response {
    std::string output;
    std::string failure;
  };

  explicit emend_process(const emend::host::Command& command);
  emend_process(const emend_process&) = delete;
  emend_process& operator=(const emend_process&) = delete;
  ~emend_process();

  Response exchange(std::string_view input, bool until_exit, std::chrono::milliseconds timeout,
                    const emend::host::StopFlag& stop);

 private:
  bool move_bytes(std::string_view& input);
  bool has_ended();
  [[nodiscard]] std::string describe_end() const;

  std::string name_;
  emend::host::File input_;
  emend::host::File output_;
  emend::host::File errors_;
  emend::host::Tether tether_;
  pid_t child_;
  std::optional<int> status_;
  std::string received_;
  std::string last_errors_;
};
