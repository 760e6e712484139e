#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "emend/writer.hpp"
#include "framework/base/file.hpp"
#include "framework/input/place.hpp"

namespace emend::host {

/// Speed is the same from here to 1 MiB, and lower below.
inline constexpr std::size_t kBlockSize = std::size_t{256} << 10;

/// Whole records, the unit that a worker takes.
///
/// Lines of JSON are left for the worker to read, find and count. Their places count lines from
/// the block's start, which is known only once all earlier blocks are done.
struct Block {
  struct Span {
    std::size_t offset;
    std::size_t size;
    Place place;
    std::size_t tail_size = 0;  // Of its last bytes, which are not to be parsed.
    bool starts_group = false;
  };

  struct Range {
    std::uint64_t offset;
    std::size_t size;
    bool starts_group = false;
    std::shared_ptr<const File> file;  // Null for `unread_file`.
    std::optional<Span> record;        // If it is one record without a frame.
  };

  /// Where bytes of the block can be read again.
  struct Origin {
    const std::shared_ptr<const File>* file;
    std::uint64_t offset;
  };

  /// What stands before each record in a store.
  struct Frame {
    Place place;
    std::uint32_t size;
    std::uint32_t tail_size;
  };

  Buffer bytes;
  std::shared_ptr<const File> unread_file;
  std::vector<Range> unread;  // For `load` to append to `bytes`.

  const std::string* lines_of = nullptr;  // The file, if the records have yet to be found.
  bool starts_file = false;
  std::uint64_t lines_passed_over = 0;  // Before `bytes`, in a record that was too large.
  bool too_large = false;               // Such a record starts here.

  std::vector<Span> records;            // Otherwise they are these, with their true lines.
  std::vector<std::size_t> group_ends;  // `load` works them out.
  /// The ranges come from a store. `load` turns them into `bytes` and `records`, which then
  /// describe the block by themselves.
  bool is_framed = false;
  std::optional<Problem> dead_end;  // Nothing after the records can be read.

  std::uint64_t source_bytes_read = 0;

  void clear();
  /// Reads the ranges, and pads the bytes. Call it once.
  void load();
  /// For a record of the loaded block. None if it did not come straight from a file.
  [[nodiscard]] std::optional<Origin> origin_of(std::string_view record) const;

 private:
  void find_records(const Range& range, std::size_t at);

  std::vector<Range> ranges_;              // As loaded.
  std::vector<std::size_t> range_starts_;  // In `bytes`.
};

/// Puts `kPadding` spaces after the bytes.
void pad(Buffer& bytes);

/// Gives the same blocks whenever it reads the same input. One thread at a time.
class BlockReader {
 public:
  virtual ~BlockReader() = default;
  /// Fills a cleared block. False at the end.
  virtual bool next(Block& block) = 0;
};

}  // namespace emend::host
