// Writes examples in the shape that the `examples` source reads.
#pragma once

#include "emend/writer.hpp"

namespace emend::support {

void write_input(const Input& input, Writer out);
void write_output(const Output& output, Writer out);
/// Without the braces around them.
void write_example_members(const Example& example, Writer out);

}  // namespace emend::support
