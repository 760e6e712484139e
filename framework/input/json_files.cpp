#include "framework/input/json_files.hpp"

#include <array>
#include <string_view>

#include "framework/input/array_cutter.hpp"
#include "framework/input/line_cutter.hpp"

namespace emend::host {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  std::string_view problem;
};

constexpr std::string_view kUtf16 = "the file is UTF-16, not UTF-8; save it as UTF-8";
constexpr std::string_view kUtf32 = "the file is UTF-32, not UTF-8; save it as UTF-8";

constexpr std::array kForeignFiles{
    Signature{1, "\xFE\0\0"sv, kUtf32},
    Signature{0, "\0\0\xFE\xFF"sv, kUtf32},
    Signature{0, "\xFF\xFE"sv, kUtf16},
    Signature{0, "\xFE\xFF"sv, kUtf16},
    Signature{0, "{\0"sv, kUtf16},
    Signature{0, "[\0"sv, kUtf16},
    Signature{0, "\0{"sv, kUtf16},
    Signature{0, "\0["sv, kUtf16},
    Signature{0, "BZh"sv, "the file is compressed with bzip2; unpack it, or use gzip, zstd or zip"},
    Signature{1, "7zXZ\0"sv, "the file is compressed with xz; unpack it, or use gzip, zstd or zip"},
    Signature{257, "ustar\0"sv, "the file is a tar archive; unpack it, or use zip"},
    Signature{257, "ustar  \0"sv, "the file is a tar archive; unpack it, or use zip"},
    Signature{0, "SQLite format 3\0"sv,
              "the file is a SQLite database, which this source does not read"},
    Signature{0, "PAR1"sv, "the file is Parquet; convert it to JSON lines"},
};

void refuse_foreign(Stream& stream) {
  const std::string_view head = stream.peek(4096);
  for (const auto& [offset, bytes, problem] : kForeignFiles) {
    if (offset <= head.size() && head.substr(offset).starts_with(bytes)) {
      throw DataError(stream.name() + ":1: " + std::string(problem));
    }
  }
}

}  // namespace

bool JsonFiles::next(Block& block) {
  while (!cutter_ || !cutter_->next(block)) {
    block.clear();
    cutter_.reset();
    Stream* stream = files_.next();
    if (stream == nullptr) return false;
    refuse_foreign(*stream);
    const std::string* name = names_->keep(stream->name());
    if (ArrayCutter::starts(*stream)) {
      cutter_ = std::make_unique<ArrayCutter>(*stream, name);
    } else {
      cutter_ = std::make_unique<LineCutter>(*stream, files_.uncompressed(), name);
    }
  }
  block.source_bytes_read = files_.bytes_read();
  return true;
}

}  // namespace emend::host
