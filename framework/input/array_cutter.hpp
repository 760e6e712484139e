#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "framework/input/block.hpp"
#include "framework/input/stream.hpp"

namespace emend::host {

/// Cuts a file that is a JSON array of records, or several such arrays, into blocks.
class ArrayCutter : public BlockReader {
 public:
  static bool starts(Stream& stream);

  ArrayCutter(Stream& stream, const std::string* name) : stream_(&stream), place_{name, 1, 0} {}

  bool next(Block& block) override;

 private:
  enum class Expecting { kArray, kFirstRecord, kRecord, kSeparator };

  bool read_more(Buffer& bytes, std::size_t at);
  [[nodiscard]] bool starts_record(char symbol) const;
  void take_punctuation(char symbol, Block& block);
  std::size_t take_record(Block& block, std::size_t at);
  void stop(Block& block, std::string_view problem);

  Stream* stream_;
  Place place_;
  Expecting expecting_ = Expecting::kArray;
  Buffer carried_;
  bool stopped_ = false;
};

}  // namespace emend::host
