#include "emend/format.hpp"

struct Tsv : emend::Format {
  static constexpr emend::About kAbout{.name = "tsv", .summary = "An id and a reply on each line."};

  static std::string_view check(const emend::Example& example, const emend::Call& call) {
    if (example.expected.message == nullptr) return "expectedOutput must be a chat_message";
    const std::string_view reply = call.decode(example.expected.message->text);
    return reply.find_first_of("\t\r\n") == std::string_view::npos ? ""
                                                                   : "the reply must be one line";
  }

  static void encode(const emend::Example& example, emend::Writer& row, const emend::Call&) {
    row.decoded(example.id).raw("\t").decoded(example.expected.message->text).raw("\n");
  }
};

EMEND_PLUGINS(Tsv)
