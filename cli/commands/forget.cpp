#include "cli/command.hpp"
#include "cli/question.hpp"
#include "cli/signals.hpp"
#include "framework/reviews/forgotten.hpp"

namespace emend::cli {
namespace {

int run(const Arguments& arguments) {
  const std::string user = arguments.value("user");
  if (user.empty()) throw host::UsageError("name the user with --user ID");
  const host::Pipeline pipeline = load_pipeline(arguments, false);
  if (!arguments.has("yes")) require_consent("Leave this user out from now on?", "--yes");
  host::Forgotten::add(pipeline.folder, user, interruption());
  return 0;
}

}  // namespace

Command forget_command() {
  return {"forget",
          "PIPELINE",
          "Record that a user is to be left out.",
          "",
          {{"user", "ID", "The user, as the sources name them."}, {"yes", nullptr, "Do not ask."}},
          run};
}

}  // namespace emend::cli
