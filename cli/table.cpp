#include "cli/table.hpp"

#include <algorithm>

#include "framework/base/wording.hpp"

namespace emend::cli {
namespace {

std::size_t width_of(const std::string& utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

bool is_control(char byte) { return static_cast<unsigned char>(byte) < 0x20; }

}  // namespace

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) {
    if (std::ranges::any_of(cell, is_control)) cell = host::quote(cell);  // It may be a user's tag.
  }
  rows_.push_back(std::move(cells));
}

std::string Table::spelled() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths.at(i) = std::max(widths.at(i), width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += "  " + (alignments_[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace emend::cli
