#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "emend/source.hpp"
#include "sources/traces/ratings.hpp"

namespace emend::traces {

/// Gives a record's spans and scores to the sink. Throws `BadValue` for another format's record.
using Reader = void (*)(Json record, Json options, Sink& sink, const Call& call);

/// What a score may name in place of its trace. That takes a round of its own.
enum class Alias : std::uint8_t { kNone, kSpan, kResponse };

/// Joins parts by alias, then gathers them by trace, and then by session.
class TraceSource : public Source {
 public:
  void convert(const Record& record, Yield& yield, const Call& call);
  void assemble(std::span<const Record> parts, Yield& yield, const Call& call) const;

 protected:
  TraceSource(const Setup& setup, Reader reader, Alias alias)
      : options_(setup.options),
        ratings_(setup.options["ratings"]),
        reader_(reader),
        alias_(alias) {}

  /// `note` is a line of advice on the format.
  static Recognition recognise_with(Reader reader, std::string_view note, const Sample& sample,
                                    const Call& call);

 private:
  void yield_session(std::span<const Record> parts, Text id, Yield& yield, const Call& call) const;

  Json options_;
  Ratings ratings_;
  Reader reader_;
  Alias alias_;
  Buffer part_;
};

}  // namespace emend::traces
