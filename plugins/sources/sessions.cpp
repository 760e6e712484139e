#include "emend/source.hpp"
#include "support/read_session.hpp"

namespace emend {
namespace {

struct Sessions : Source {
  static constexpr About kAbout{
      .name = "sessions", .summary = "Conversations in emend's own shape, one session a record."};

  static Recognition recognise(const Sample& sample, const Call&) {
    return certain_if(sample.first()["turns"].is_array());
  }

  static void convert(const Record& record, Yield& yield, const Call& call) {
    yield.session(support::read_session(record.json, call));
  }
};

}  // namespace
}  // namespace emend

EMEND_PLUGINS(emend::Sessions)
