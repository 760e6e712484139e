// Turns inputs and outputs into one text, written as the inside of a JSON string.
#pragma once

#include <string_view>

#include "emend/writer.hpp"

namespace emend::support {

bool is_all_text(const Message& message);

/// Why the example cannot be flattened, or nothing.
std::string_view check_flattening(const Example& example);

/// Without the tool calls.
void flatten_content(const Message& message, Writer out);
void flatten(const Input& input, bool alternate, Writer out);
void flatten(const Output& output, Writer out);

}  // namespace emend::support
