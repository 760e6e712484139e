#pragma once

#include <csv.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sources/mapping/fields.hpp"

namespace emend::mapping {

struct Dialect {
  char delimiter = ',';
  bool quotes = true;
  bool is_padded = false;  // Spaces around a cell are not part of it.
};

/// Nothing after it can be read.
struct BrokenCsv : std::runtime_error {
  BrokenCsv(std::uint64_t in_line, std::size_t in_cell, const std::string& problem)
      : std::runtime_error(problem), line(in_line), cell(in_cell) {}

  std::uint64_t line;
  std::size_t cell;  // From 0.
};

/// Splits bytes into rows with libcsv. Empty rows are left out, and CRLF in a cell becomes LF.
class CsvParser {
 public:
  /// Gets a row, which lasts for the call, and its first line.
  using Take = std::function<void(Names cells, std::uint64_t line)>;

  CsvParser(Dialect dialect, Take take);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  void parse(std::string_view bytes);
  void finish();
  /// From now on, text after a closing quotation mark is an error. A title may have such text.
  void be_strict() { is_strict_ = true; }

 private:
  static void on_cell(void* bytes, std::size_t size, void* self) noexcept;
  static void on_row(int terminator, void* self) noexcept;
  template <class Work>
  void guarded(Work work) noexcept;

  std::size_t feed(std::string_view bytes, unsigned char options);
  void add_cell(std::string_view bytes);
  void end_row(int terminator);
  [[noreturn]] void fail(const std::string& problem) const;

  csv_parser parser_{};
  Take take_;
  std::string row_;
  std::vector<std::size_t> cell_ends_;
  std::vector<std::string_view> cells_;
  std::uint64_t row_line_ = 1;
  std::uint64_t cell_line_ = 1;
  int last_terminator_ = 0;
  bool is_strict_ = false;
  std::exception_ptr failure_;  // An exception must not pass through libcsv.
};

}  // namespace emend::mapping
