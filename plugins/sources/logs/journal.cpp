#include "sources/logs/journal_lines.hpp"

namespace emend::logs {
namespace {

struct Journal : JournalLines {
  static constexpr About kAbout{
      .name = "journal",
      .summary = "Sessions, turns and feedback, as an application appends them line by line."};
  static constexpr std::uint64_t kFlags = EMEND_SOURCE_APPENDED;

  static Recognition recognise(const Sample& sample, const Call&) {
    return certain_if(is_journal_line(sample.first()));
  }
};

}  // namespace
}  // namespace emend::logs

EMEND_PLUGINS(emend::logs::Journal)
