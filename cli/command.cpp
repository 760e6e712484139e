#include "cli/command.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <iostream>
#include <sstream>

#include "framework/base/wording.hpp"

namespace emend::cli {
namespace {

namespace po = boost::program_options;

using host::UsageError;

std::string usage(const Command& command) {
  return "usage: emend " + std::string(command.name) + (command.operands.empty() ? "" : " ") +
         std::string(command.operands) + " [options]";
}

po::options_description describe(const Command& command) {
  po::options_description description("Options", 100);
  for (const Option& option : command.options) {
    if (option.value == nullptr) {
      description.add_options()(option.name, option.help);
    } else {
      description.add_options()(option.name, po::value<std::string>()->value_name(option.value),
                                option.help);
    }
  }
  description.add_options()("quiet,q", "Log nothing but errors.")("help,h", "Print this help.");
  return description;
}

Arguments parse(const Command& command, const po::options_description& description,
                const std::vector<std::string>& words) {
  const auto parsed =
      po::command_line_parser(words)
          .options(description)
          .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
          .allow_unregistered()
          .run();
  std::vector<std::string> names;
  for (const auto& option : description.options()) names.push_back("--" + option->long_name());

  Arguments arguments;
  for (const po::option& option : parsed.options) {
    if (option.unregistered) {
      const std::string& given = option.original_tokens.front();
      throw po::error("unknown option " + given + host::did_you_mean(given, names));
    }
    const auto known = std::ranges::find(command.options, option.string_key, &Option::name);
    if (known != command.options.end() && !known->repeats && arguments.has(option.string_key)) {
      throw po::error("--" + option.string_key + " may be given only once");
    }
    auto& values =
        option.string_key.empty() ? arguments.operands : arguments.options[option.string_key];
    values.insert(values.end(), option.value.begin(), option.value.end());
  }
  return arguments;
}

void require_operands(const Command& command, const Arguments& arguments) {
  const auto count = [&command](char symbol) {
    return static_cast<std::size_t>(std::ranges::count(command.operands, symbol));
  };
  const std::size_t most = command.operands.empty() ? 0 : count(' ') + 1;
  if (arguments.operands.size() > most)
    throw po::error("unexpected argument " + host::quote(arguments.operands[most]));
  if (arguments.operands.size() < most - count('[')) {
    std::istringstream names{std::string(command.operands)};
    std::string missing;
    for (std::size_t i = 0; i <= arguments.operands.size(); ++i) names >> missing;
    throw po::error(missing + " is missing");
  }
}

}  // namespace

int run_command(const Command& command, const std::vector<std::string>& words) {
  const po::options_description description = describe(command);
  Arguments arguments;
  try {
    arguments = parse(command, description, words);
    if (!arguments.has("help")) require_operands(command, arguments);
  } catch (const po::error& error) {
    throw UsageError(error.what() + ("\n" + usage(command)));
  }
  if (arguments.has("help")) {
    std::cout << usage(command) << "\n\n"
              << command.summary << "\n"
              << command.details << "\n"
              << description;
    return 0;
  }
  if (arguments.has("quiet")) spdlog::set_level(spdlog::level::err);
  return command.run(arguments);
}

host::Pipeline load_pipeline(const Arguments& arguments, bool reads_sources) {
  if (arguments.operands.empty() && !arguments.has("from")) {
    throw UsageError(
        "name a pipeline file, or a source with --from SOURCE:PATH\n  `emend init FILE` writes a "
        "pipeline");
  }
  return host::load_pipeline({arguments.operands.empty() ? "" : arguments.operands.front(),
                              arguments.values("from"), arguments.values("to"),
                              arguments.values("set"), reads_sources});
}

}  // namespace emend::cli
